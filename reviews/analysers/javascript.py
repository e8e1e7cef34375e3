"""`deno lint` on the JavaScript and TypeScript files of a change."""

import re
from functools import partial

from agnus.diffs import Change
from reviews.analysers.analysis import Analysis
from reviews.analysers.baseline import Sighting
from reviews.analysers.javascript_doubts import doubts_about, excuses, other_language
from reviews.analysers.javascript_process import SUFFIXES, run_deno_lint
from reviews.analysers.javascript_rules import UNDEFINED, grade
from reviews.analysers.linting import Linter, lint

_SHEBANG = re.compile(r"#!.*[/ ]node(js)?(\s|$)")


def check_javascript(change: Change, *, strict: bool = False) -> Analysis:
    """Raises AnalyserFailed if the linter does not finish."""
    linter = Linter(
        suffixes=SUFFIXES,
        shebang=_SHEBANG,
        language=lambda path: "typescript" if path.lower().endswith("ts") else "tsx",
        run=run_deno_lint,
        grade=partial(grade, strict=strict),
        excuses=partial(excuses, uses_flow=change.before.read(".flowconfig") is not None),
        doubts=doubts_about,
        is_wanted=_is_wanted,
        other_language=other_language,
    )
    return lint(change, linter)


def _is_wanted(seen: Sighting) -> bool:
    # On a new line, an unknown name may be a global. On an old one, it has lost its definition.
    return seen.violation.code != UNDEFINED or seen.hunk is None
