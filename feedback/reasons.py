"""The one-click reasons for a rejection."""

import re

OTHER_FILES = "does not apply to these files"
LATER = "later"  # it is right, but not for now: that lifts a block, and is no rejection
REASONS = ("wrong", "not important", OTHER_FILES, "already handled", LATER)


def defers(reason: str) -> bool:
    return bool(re.match(rf"\W*{LATER}\b", reason, re.IGNORECASE))
