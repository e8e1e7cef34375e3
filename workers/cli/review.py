"""`agnus review`."""

import os
import sys
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from agnus.environment import setting

EXIT_CODES = {"pass": 0, "fail": 1}
INCOMPLETE = 3


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def review(
    base: Annotated[
        str | None, typer.Option(help="Compare with this ref. Default: the main branch.")
    ] = None,
    diff: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Review this diff; - for standard input.")
    ] = None,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    repository: Annotated[
        str | None, typer.Option(help="With AGNUS_URL: owner/name. Default: from origin.")
    ] = None,
    title: Annotated[str, typer.Option(help="The pull request's title, for the model.")] = "",
    description: Annotated[str, typer.Option(help="Its description.")] = "",
) -> None:
    """Review the working tree. Exits 0 on pass, 1 on fail, 2 on bad input, 3 if incomplete."""
    from reviews.core.formats import FORMATS
    from reviews.local import local_change, review_locally

    with local_change(base, diff) as found:
        local = found.described(title, description)
        if setting("AGNUS_URL") and local.change.diff.files:
            from workers.client.service import Client

            report = Client().review(local, repository)
        else:
            report = review_locally(local)
    if report.receipt:
        report.receipt = replace(report.receipt, base=local.base_name)
    try:
        print(FORMATS[output](report), flush=True)
    except BrokenPipeError:
        # A reader that stops early, as `head` does, must not change the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    raise typer.Exit(EXIT_CODES.get(report.verdict or "", INCOMPLETE))
