"""Ruff on the Python files of a change. Only what the change introduced is reported."""

from collections.abc import Sequence
from functools import partial

from agnus.diffs import Change
from reviews.analysers.analysis import Analysis
from reviews.analysers.linting import Linter, lint
from reviews.analysers.ruff_process import run_ruff
from reviews.analysers.ruff_rules import grade


def check_python(
    change: Change,
    *,
    extend_select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    strict: bool = False,
) -> Analysis:
    """Raises AnalyserFailed if ruff does not finish."""
    run = partial(run_ruff, extend_select=extend_select, ignore=ignore)
    graded = partial(grade, strict=strict)
    return lint(change, Linter(suffixes=(".py", ".pyi", ".pyw"), run=run, grade=graded))
