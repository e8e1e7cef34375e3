"""What became of flagged code between a comment and the merge."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto

from agnus.diffs import Diff, LineKind
from reviews.core.listing import normalised

# In a larger rewrite, nobody can tell whether the comment had any part.
MAX_EDIT_LINES = 25
SMALL_EDIT_LINES = 3
MIN_LIKENESS = 0.5

_TRAILING_COMMENT = re.compile(r"\s(#|//|/\*|-- ).*")


class Fate(Enum):
    UNTOUCHED = auto()
    MOVED = auto()
    EDITED = auto()
    ADDED_TO = auto()  # the lines stand, with new code right beside them
    DELETED = auto()
    UNCLEAR = auto()


@dataclass(frozen=True, kw_only=True)
class Trace:
    fate: Fate
    before: str = ""  # for an edit, all the lines that it replaced
    after: str = ""


def trace(then: Sequence[str], flagged: range, now: Sequence[str], lost: Set[str]) -> Trace:
    """`then` and `now` are a file's lines, `flagged` indexes `then`.

    `lost` holds the lines, normalised, that the whole project now has fewer of. Others only moved.
    """
    old, new = [normalised(line) for line in then], [normalised(line) for line in now]
    operations = SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes()
    edits = [
        (i1, i2, j1, j2)
        for tag, i1, i2, j1, j2 in operations
        if tag != "equal" and i1 < flagged.stop and i2 > flagged.start
    ]
    if not edits:
        beside = [
            now[j1:j2]
            for tag, i1, _, j1, j2 in operations
            if tag == "insert" and i1 in (flagged.start, flagged.stop) and 0 < i1 < len(old)
        ]
        return Trace(fate=Fate.ADDED_TO if "".join(map(_code, beside)) else Fate.UNTOUCHED)

    before, after = then[edits[0][0] : edits[-1][1]], now[edits[0][2] : edits[-1][3]]
    if lost.isdisjoint(filter(None, old[flagged.start : flagged.stop])):
        return Trace(fate=Fate.MOVED)
    if not _code(after):
        return Trace(fate=Fate.DELETED)
    # Wrapping a line, or silencing the linter on it, fixes nothing.
    if _code(then[flagged.start : flagged.stop]) in _code(after) and len(after) <= len(before):
        return Trace(fate=Fate.UNCLEAR)
    if _code(before) == _code(after) or not _is_edit(then[flagged.start], before, after):
        return Trace(fate=Fate.UNCLEAR)
    return Trace(fate=Fate.EDITED, before="\n".join(before), after="\n".join(after))


def _code(lines: Sequence[str]) -> str:
    return normalised("".join(_TRAILING_COMMENT.sub("", f" {line}") for line in lines))


def _is_edit(line: str, before: Sequence[str], after: Sequence[str]) -> bool:
    if max(len(before), len(after)) > MAX_EDIT_LINES:
        return False
    likeness = (SequenceMatcher(None, line[:300].strip(), new[:300].strip()) for new in after)
    return len(before) <= SMALL_EDIT_LINES or any(m.ratio() >= MIN_LIKENESS for m in likeness)


def balance(diff: Diff) -> Counter[str]:
    """How many more of each line the project has after this diff. It can be negative."""
    steps = {LineKind.ADDED: 1, LineKind.REMOVED: -1}
    counts: Counter[str] = Counter()
    for file in diff.files:
        for line in file.lines():
            counts[normalised(line.text)] += steps.get(line.kind, 0)
    return counts
