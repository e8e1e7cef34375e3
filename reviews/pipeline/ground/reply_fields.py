"""Single values of a reply, in the many ways that models write them."""

import re

from agnus.vocabulary import Category, Severity

_SEVERITIES = {
    Severity.CRITICAL: "critical blocker blocking fatal severe",
    Severity.ERROR: "error high major bug important",
    Severity.WARNING: "warning warn medium moderate minor",
    Severity.INFO: "info information informational low note nit nitpick suggestion hint trivial",
}
_CATEGORIES = {
    Category.STYLE: "style naming formatting readability documentation docs typo lint convention",
    Category.SECURITY: "security vulnerability injection auth authentication authorization secret",
    Category.PERFORMANCE: "performance perf efficiency scalability",
    Category.TESTING: "testing test tests coverage",
    Category.ARCHITECTURE: "architecture design maintainability structure",
    Category.COMPLIANCE: "compliance privacy legal license licensing",
}

_LAST_LINE = 10_000_000
_LINES = re.compile(r"[\[ ]*(?:lines? ?|L)?([0-9]{1,8})(?:\.0)?(?![0-9])(.*)", re.IGNORECASE)
_RANGE_END = re.compile(r" ?(?:[-\u2013\u2014:,]|\.\.|to) ?L?([0-9]{1,8})\]?", re.IGNORECASE)
_SCORE = re.compile(r"([0-9]*[.,]?[0-9]+) ?(%?)")
# PostgreSQL stores neither.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def verbatim(value: object) -> str:
    """Text, or a list of its lines. Anything else counts as missing."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    return _UNSTORABLE.sub("", value) if isinstance(value, str) else ""


def clipped(text: str, limit: int) -> str:
    text = text.strip()
    return text if len(text) <= limit else text[: limit - 1] + "…"


def severity(value: object) -> Severity | None:
    words = _words(value)[:1]
    return next((kind for kind, names in _SEVERITIES.items() if {*words} & {*names.split()}), None)


def category(value: object) -> Category:
    words = set(_words(value))
    named = (kind for kind, names in _CATEGORIES.items() if words & set(names.split()))
    return next(named, Category.LOGIC)


def lines(value: object) -> tuple[int, int]:
    """The first and last of `12`, `"L12"`, `"12-14"` or `[12, 14]`; 0 for what is not given."""
    match = _LINES.match(_short(value))
    if not match or int(match[1]) > _LAST_LINE:
        return 0, 0
    end = _RANGE_END.fullmatch(match[2])
    return int(match[1]), int(end[1]) if end and int(end[1]) <= _LAST_LINE else 0


def confidence(value: object) -> float | None:
    """None where the scale is unclear: a finding with no score is kept."""
    if isinstance(value, float) and 0 <= value <= 1:
        return value
    if not (match := _SCORE.fullmatch(_short(value))):
        return None
    score = float(match[1].replace(",", "."))
    if match[2] or score > 10:  # a bare 8 may be out of ten
        score /= 100
    return score if score <= 1 else None


def _short(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(str(item) for item in value[:3] if isinstance(item, int | str))[:40]
    return str(value).strip()[:40] if isinstance(value, str | int | float) else ""


def _words(value: object) -> list[str]:
    return re.findall(r"[a-z]+", _short(value).lower())
