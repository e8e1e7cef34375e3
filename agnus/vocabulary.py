"""Words that several packages share."""

from collections.abc import Sequence
from enum import StrEnum

# A repository's path on its forge: its owner, up to 20 groups within that, and its name.
PATH_PART = r"[A-Za-z0-9_.-]{1,255}"
REPOSITORY_PATH = rf"[A-Za-z0-9_.-]{{1,100}}(?:/{PATH_PART}){{1,21}}"
MAX_PATH = 255


class Severity(StrEnum):
    CRITICAL = "critical"
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def blocks(self) -> bool:
        return self in (Severity.CRITICAL, Severity.ERROR)

    @property
    def rank(self) -> int:
        """0 for the most severe."""
        return list(Severity).index(self)


class Category(StrEnum):
    STYLE = "style"
    LOGIC = "logic"
    SECURITY = "security"
    PERFORMANCE = "performance"
    TESTING = "testing"
    ARCHITECTURE = "architecture"
    COMPLIANCE = "compliance"


def choices(kind: type[StrEnum]) -> list[tuple[str, str]]:
    """An enum as a model field's `choices`."""
    return [(member.value, member.value.replace("_", " ")) for member in kind]


class Tier(StrEnum):
    """From the cheapest model to the most able."""

    FAST = "fast"
    STANDARD = "standard"
    FRONTIER = "frontier"

    @property
    def rank(self) -> int:
        return list(Tier).index(self)


class DataTag(StrEnum):
    PII = "pii"
    PHI = "phi"
    PCI = "pci"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 rule`, `2,000 rules`. Give `plural` where it is not the noun with an s."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
