"""`agnus review`, `fix`, `correct` and `mcp`, which a developer runs in a checkout."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import typer

from agnus.environment import setting
from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from workers.cli.shared import FAILED, INCOMPLETE, Base, Format, ServedRepository, show

EXIT_CODES = {"pass": 0, "fail": FAILED}
DAY_SECONDS = 86_400


def review(
    base: Base = None,
    diff: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Review this diff; - for standard input.")
    ] = None,
    output: Annotated[
        Literal["text", "json", "sarif", "gitlab"], typer.Option("--format", case_sensitive=False)
    ] = "text",
    repository: ServedRepository = None,
    title: Annotated[str, typer.Option(help="The pull request's title, for the model.")] = "",
    description: Annotated[str, typer.Option(help="Its description.")] = "",
) -> None:
    """Review the working tree. Exits 0 on pass, 1 on fail, 2 on bad input, 3 if incomplete."""
    from reviews.core.report import FORMATS
    from reviews.local import local_change
    from workers.client.review import review_here_or_there

    with local_change(base, diff) as local:
        report = review_here_or_there(local, repository, title=title, description=description)
    show(FORMATS[output](report))
    raise typer.Exit(EXIT_CODES.get(report.verdict or "", INCOMPLETE))


def fix(
    coder: Annotated[
        str, typer.Option(help="A shell command that reads instructions on standard input.")
    ],
    base: Base = None,
    max_rounds: Annotated[
        int, typer.Option(min=1, max=20, help="How many times the coder may run.")
    ] = 3,
    timeout: Annotated[
        int, typer.Option(min=1, max=DAY_SECONDS, help="Seconds for each run of the coder.")
    ] = 900,
    output: Format = "text",
    repository: ServedRepository = None,
    open_pr: Annotated[
        bool, typer.Option("--open-pr", help="Then push the branch and open a pull request.")
    ] = False,
    forge: Annotated[
        ForgeKind | None, typer.Option(case_sensitive=False, help="With --open-pr.")
    ] = None,
) -> None:
    """Run a coding agent until the review passes. Exits 0 on pass, 1 if not, 2 on bad input."""
    from agnus.git.worktree import Worktree
    from reviews.core.loop_state import Outcome
    from reviews.core.report import as_json
    from reviews.fix_loop.report import report_of
    from workers.fix.coder import Coder
    from workers.fix.loop import LocalLoop
    from workers.fix.output import FixReport, as_text, say

    if not coder.strip():
        raise BadInput("--coder is empty. Give the command that runs your coding agent.")
    if not (worktree := Worktree.find(Path.cwd())):
        raise BadInput("This folder is not in a git repository.")
    name, stored, config = repository or worktree.served_name, [], None
    if setting("AGNUS_URL"):
        from workers.client.rules import served_config, stored_rules

        stored, config = stored_rules(name, say), served_config(name)
    # The base is settled once: a coder that commits may move the branch that `base` names.
    loop = LocalLoop(
        worktree,
        worktree.base(base),
        Coder(command=coder, timeout=timeout),
        max_rounds,
        stored,
        config,
    )
    if open_pr:
        from workers.fix.pull_request import check_ready, open_pull_request

        check_ready(worktree, forge)
    loop.run()
    report = FixReport(**dict(report_of(loop.state)), saved=loop.saved)
    try:
        if open_pr:
            report.pull_request = open_pull_request(worktree, base, loop, forge)
    finally:
        print(as_json(report) if output == "json" else as_text(report), flush=True)
    if report.outcome is not Outcome.PASSED:
        raise typer.Exit(FAILED)
    if setting("AGNUS_URL"):
        from workers.fix.service import send_corrections

        send_corrections(name, loop.rounds)


def correct(
    original: Annotated[str, typer.Argument(help="A file or a git ref: the code as it was.")],
    corrected: Annotated[str, typer.Argument(help="A file or a git ref: as it should be.")],
    repository: Annotated[
        str | None, typer.Option(help="owner/name. Default: from origin.")
    ] = None,
    pr: Annotated[int | None, typer.Option(min=1, help="The pull request's number.")] = None,
    context: Annotated[str, typer.Option(help="Why it was corrected.")] = "",
    finding: Annotated[
        list[UUID] | None, typer.Option(help="The id of a finding that it answers. Repeatable.")
    ] = None,
    path: Annotated[
        list[str] | None,
        typer.Option(help="Files: where the code lives. Refs: only this path. Repeatable."),
    ] = None,
) -> None:
    """Send a correction to the service at AGNUS_URL, and print its id."""
    from agnus.git.worktree import Worktree
    from workers.client.corrections import corrections_between, send_correction
    from workers.client.service import Client

    client, worktree = Client(), Worktree.find(Path.cwd())
    name = repository or (worktree.served_name if worktree else None)
    note = partial(typer.echo, err=True)
    for each in corrections_between(original, corrected, path or [], worktree, note):
        sent = send_correction(
            client, each, repository=name, pr_number=pr, context=context, findings=finding or ()
        )
        typer.echo(sent)


def mcp(
    folder: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="The checkout, or a folder in it.")
    ] = Path(),
    base: Base = None,
    repository: ServedRepository = None,
) -> None:
    """Serve reviews, rules and corrections to a coding agent, by MCP on standard input."""
    from workers.mcp.checkout import Checkout
    from workers.mcp.server import serve

    serve(Checkout(folder=folder.resolve(), base=base, repository=repository))
