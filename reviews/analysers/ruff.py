"""Ruff on the Python files of a change. Only what the change introduced is reported."""

import re
from collections.abc import Sequence
from functools import partial

from agnus.diffs import Change
from reviews.analysers.analysis import Analysis
from reviews.analysers.baseline import Sighting
from reviews.analysers.linting import Linter, lint
from reviews.analysers.python_settings import PythonSettings
from reviews.analysers.ruff_dialects import excuses
from reviews.analysers.ruff_doubts import doubts_about
from reviews.analysers.ruff_names import UNDEFINED, name_in
from reviews.analysers.ruff_process import run_ruff
from reviews.analysers.ruff_rules import grade, is_default

_SHEBANG = re.compile(r"#!.*\b((python|pypy)[\d.]*(\s|$)|uv run\b)")


def check_python(
    change: Change,
    *,
    extend_select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    strict: bool = False,
) -> Analysis:
    """Raises AnalyserFailed if ruff does not finish."""
    settings = PythonSettings(change.before)  # so that a change cannot excuse itself
    linter = Linter(
        suffixes=(".py", ".pyi", ".pyw"),
        shebang=_SHEBANG,
        language=lambda _: "python",
        run=partial(run_ruff, extend_select=extend_select, ignore=ignore, target=settings.target),
        grade=partial(grade, strict=strict),
        excuses=excuses,
        doubts=lambda subject: doubts_about(subject, settings.target(subject.module.path)),
        is_wanted=partial(_is_wanted, settings),
        unsilenced=lambda text: re.sub("noqa", "note", text, flags=re.IGNORECASE),
    )
    return lint(change, linter)


def _is_wanted(settings: PythonSettings, seen: Sighting) -> bool:
    code = seen.violation.code
    if code == UNDEFINED and settings.is_builtin(seen.path, name_in(seen.violation)):
        return False
    return not (is_default(code) and settings.ignores(seen.path, code))
