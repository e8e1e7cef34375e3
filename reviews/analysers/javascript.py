"""`deno lint` on the JavaScript and TypeScript files of a change."""

import re
from functools import partial

from agnus.diffs import Change
from reviews.analysers.analysis import Analysis
from reviews.analysers.baseline import Sighting
from reviews.analysers.javascript_process import SUFFIXES, run_deno_lint
from reviews.analysers.javascript_rules import UNDEFINED, grade
from reviews.analysers.linting import Linter, lint
from reviews.analysers.violations import Module

_FLOW = re.compile(r"(//|\*) {0,9}@(no)?flow\b")


def check_javascript(change: Change, *, strict: bool = False) -> Analysis:
    """Raises AnalyserFailed if the linter does not finish."""
    linter = Linter(
        suffixes=SUFFIXES,
        run=run_deno_lint,
        grade=partial(grade, strict=strict),
        cannot_read=_other_dialect,
        is_sure=_is_sure,
    )
    return lint(change, linter)


def _other_dialect(module: Module) -> str | None:
    return "it is written in Flow" if _FLOW.search(module.text[:2000]) else None


def _is_sure(seen: Sighting) -> bool:
    # On a new line, an unknown name may be a global. On an old one, it has lost its definition.
    return seen.violation.code != UNDEFINED or seen.hunk is None
