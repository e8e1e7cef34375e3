"""`agnus correct`."""

from functools import partial
from typing import Annotated
from uuid import UUID

import typer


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
    from pathlib import Path

    from agnus.diffs.text import storable
    from agnus.git.worktree import Worktree
    from workers.client.corrections import corrections_between
    from workers.client.service import Client

    client, worktree = Client(), Worktree.find(Path.cwd())
    about = {
        "repository": repository or (worktree and worktree.name),
        "pr_number": pr,
        "context": storable(context),
        "evaluation_ids": [str(each) for each in finding or ()],
    }
    given = {name: value for name, value in about.items() if value}
    note = partial(typer.echo, err=True)
    for each in corrections_between(original, corrected, path or [], worktree, note):
        sides = {"original_diff": each.original, "corrected_diff": each.corrected}
        body = {**sides, "file_paths": each.paths, **given}
        typer.echo(client.call("POST", "feedback/corrections", body)["id"])
