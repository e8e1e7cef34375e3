"""`agnus audition`."""

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agnus.errors import BadInput
from workers.cli.shared import INCOMPLETE, INTERRUPTED, Format, show

if TYPE_CHECKING:
    from reviews.audition.trials import Audition

SECONDS_TO_TIDY_UP = 1


def audition(
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="NAME", help="An endpoint's or a model's name. Twice compares two."
        ),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model that says what is the same fault.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="Review at most this many changes.")] = 10,
    budget_tokens: Annotated[
        int | None, typer.Option(min=1, help="For the whole run, the judge included.")
    ] = None,
    budget_cost: Annotated[
        float | None, typer.Option(min=0, help="The same, in the currency of the prices.")
    ] = None,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled pull requests, as JSON Lines.")
    ] = None,
    list_only: Annotated[
        bool, typer.Option("--list", help="Show the cases, and call no model.")
    ] = False,
    output: Format = "text",
) -> None:
    """Review the changes that brought this checkout's past bugs, and count the ones caught."""
    from rich.console import Console

    from agnus.config import Budget, load_operator_config
    from agnus.git.worktree import Worktree
    from reviews.audition.cast import choose_cast, under_present_policy
    from reviews.audition.labelled import read_cases
    from reviews.audition.origins import mine
    from reviews.audition.report import listing, report_of
    from reviews.audition.text import as_text
    from reviews.audition.trials import Audition

    written = partial(json.dumps, indent=2) if output == "json" else as_text
    if not (worktree := Worktree.find(Path.cwd())):
        raise BadInput("This folder is not in a git checkout. An audition reads one's history.")
    if not math.isfinite(budget_cost or 0):
        raise BadInput("--budget-cost must be a number, such as 2.50.")
    budget = Budget(tokens=budget_tokens, cost=budget_cost)
    config = under_present_policy(load_operator_config(), worktree)
    cast = None if list_only else choose_cast(config, models or [], judge)
    if cast:
        cast.require_prices(budget)
    with Console(stderr=True).status("Looking for cases"):
        if cases:
            book = read_cases(cases, worktree, config.defaults, limit)
        else:
            book = mine(worktree, config.defaults, limit)
    if not cast or not book.cases:
        show(written(listing(book)))
        if cast:
            raise BadInput("There is nothing to audition on, so no model was called.")
        return
    run = Audition(worktree, book, cast, budget)
    _run(run)
    show(written(report := report_of(run)))
    if run.interrupted:
        os._exit(INTERRUPTED)  # Python would wait for the model to answer
    raise typer.Exit(0 if report["complete"] else INCOMPLETE)


def _run(run: "Audition") -> None:
    """On a thread, as a review cannot be left while it waits for a model."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Reviewing", total=len(run.trials))
        work = ThreadPoolExecutor(1).submit(run.run, lambda: bar.advance(task))
        try:
            work.result()
        except KeyboardInterrupt:
            run.interrupt()
            wait([work], SECONDS_TO_TIDY_UP)
