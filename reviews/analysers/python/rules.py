"""The ruff rules that are on by default: those that find bugs, not those that express taste."""

import re
from collections.abc import Sequence

from agnus.vocabulary import Category, Severity
from reviews.analysers.violations import SYNTAX_ERROR

TOO_NEW = "unsupported-syntax"  # for the target version. A newer Python runs it

# Surely wrong, yet ordinary use goes on: an assertion that cannot fail, a log line that is lost,
# an error of the wrong type. They block on the strict scale alone.
_LATENT = "F631 F632 F822 F901 B016 PLE0604 PLE1205 PLE1206 PLW0711"

_GROUPS = {
    # The code raises, or cannot do what it says.
    (Severity.ERROR, Category.LOGIC): f"""
        {SYNTAX_ERROR} F404 F407 F501 F502 F503 F505 F506 F507 F508 F509 F521 F524 F525 F621 F622
        F633 F634 F701 F702 F704 F706 F707 F821 F823 B002
        PLE0100 PLE0101 PLE0115 PLE0117 PLE0118 PLE0241 PLE0302 PLE0303 PLE0304 PLE0305 PLE0307
        PLE0308 PLE0309 PLE0643 PLE1132 PLE1142 PLE1300 PLE1307 PLE1507
        PLE1700 PLW0133 PLW0177 PLW0245 PLW1501 PLW2101 RUF016
    """,
    # Usually a mistake, but working code can look like this.
    (Severity.WARNING, Category.LOGIC): f"""
        {_LATENT}
        F504 F522 F523 F601 F602 F811 B003 B006 B012 B015 B025 B029 B031 B032 B035
        PLW0129 RUF006 RUF008 RUF024 RUF034 T100
    """,
    (Severity.WARNING, Category.PERFORMANCE): "ASYNC210 ASYNC212 ASYNC221 ASYNC251",
    # Code that reads otherwise than it runs.
    (Severity.CRITICAL, Category.SECURITY): "PLE2502",
    (Severity.WARNING, Category.SECURITY): "S201 S307 S323 S501 S502 S506 S507 S602",
}
_DEFAULTS = {code: grade for grade, codes in _GROUPS.items() for code in codes.split()}
_FAMILIES = {
    Category.SECURITY: ("S",),
    Category.PERFORMANCE: ("ASYNC", "PERF"),
    Category.TESTING: ("PT",),
    Category.LOGIC: ("B", "BLE", "DTZ", "F", "PLE", "PLW"),
}


def default_codes(ignore: Sequence[str]) -> list[str]:
    """Ruff lets a selected code outrank an ignored prefix, so prefixes are applied here."""
    ignored = re.compile("|".join(rf"{re.escape(prefix)}\d*" for prefix in ignore))
    return [code for code in _DEFAULTS if code != SYNTAX_ERROR and not ignored.fullmatch(code)]


def is_default(code: str) -> bool:
    return code in _DEFAULTS and code != SYNTAX_ERROR


def grade(code: str, *, strict: bool = False) -> tuple[Severity, Category]:
    """A rule that a repository adds never blocks."""
    if code == TOO_NEW:
        return Severity.WARNING, Category.LOGIC
    if strict and code in _LATENT.split():
        return Severity.ERROR, Category.LOGIC
    family = code.rstrip("0123456789")
    category = next((name for name in _FAMILIES if family in _FAMILIES[name]), Category.STYLE)
    return _DEFAULTS.get(code, (Severity.WARNING, category))
