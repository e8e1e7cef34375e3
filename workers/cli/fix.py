"""`agnus fix`."""

from pathlib import Path
from typing import Annotated

import typer

from agnus.environment import setting
from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from workers.cli.formats import Format, FormatOption

ESCALATED = 1
DAY_SECONDS = 86_400


def fix(
    coder: Annotated[
        str, typer.Option(help="A shell command that reads instructions on standard input.")
    ],
    base: Annotated[
        str | None, typer.Option(help="Compare with this ref. Default: the main branch.")
    ] = None,
    max_rounds: Annotated[
        int, typer.Option(min=1, max=20, help="How many times the coder may run.")
    ] = 3,
    timeout: Annotated[
        int, typer.Option(min=1, max=DAY_SECONDS, help="Seconds for each run of the coder.")
    ] = 900,
    output: FormatOption = Format.TEXT,
    repository: Annotated[
        str | None, typer.Option(help="With AGNUS_URL: owner/name. Default: from origin.")
    ] = None,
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
    from reviews.fix_loop.report import report_of
    from workers.fix.coder import Coder
    from workers.fix.loop import LocalLoop
    from workers.fix.output import FixReport, as_json, as_text

    if not coder.strip():
        raise BadInput("--coder is empty. Give the command that runs your coding agent.")
    if not (worktree := Worktree.find(Path.cwd())):
        raise BadInput("This folder is not in a git repository.")
    name, stored = repository or worktree.name, []
    if setting("AGNUS_URL"):
        from workers.fix.service import stored_rules

        stored = stored_rules(name)
    # The base is settled once: a coder that commits may move the branch that `base` names.
    loop = LocalLoop(
        worktree, worktree.base(base), Coder(command=coder, timeout=timeout), max_rounds, stored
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
        print(as_json(report) if output is Format.JSON else as_text(report), flush=True)
    if report.outcome is not Outcome.PASSED:
        raise typer.Exit(ESCALATED)
    if setting("AGNUS_URL"):
        from workers.fix.service import send_corrections

        send_corrections(name, loop.rounds)
