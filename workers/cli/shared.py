"""What several commands have in common: exit codes, output, and joining the installation."""

import os
import sys
from typing import Annotated, Literal

import typer

FAILED, BAD_INPUT, INCOMPLETE, INTERRUPTED = 1, 2, 3, 130

Format = Annotated[Literal["text", "json"], typer.Option("--format", case_sensitive=False)]
Base = Annotated[str | None, typer.Option(help="Compare with this ref. Default: the main branch.")]
ServedRepository = Annotated[
    str | None, typer.Option(help="With AGNUS_URL: owner/name. Default: from origin.")
]


def show(report: str) -> None:
    """A reader that stops early, as `head` does, must not change the exit code."""
    try:
        print(report, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def join() -> None:
    """Call this before importing a model."""
    from workers.runtime.startup import join_installation

    join_installation()
