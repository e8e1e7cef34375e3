"""What an audition asks: would this change's review have named this bug?"""

from collections import Counter
from dataclasses import dataclass, field

from agnus.diffs import FileDiff, LineKind


@dataclass(frozen=True, kw_only=True, order=True)
class Place:
    file: str
    line: int  # in the head of the change; 0 for the file as a whole


@dataclass(frozen=True, kw_only=True)
class Bug:
    subject: str  # of the fix, or the first line of the label
    description: str  # the fix's whole message, or the whole label
    places: tuple[Place, ...]
    fix: str | None = None  # a commit; None for a label


@dataclass(frozen=True, kw_only=True)
class Case:
    """One past change. All its bugs share one review."""

    base: str
    head: str
    title: str
    changed_lines: int  # added and removed, in the files that a review reads
    bugs: tuple[Bug, ...]


@dataclass(kw_only=True)
class Casebook:
    cases: list[Case] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by reason
    notes: list[str] = field(default_factory=list)  # what the user should know or do


class NoCase(Exception):
    """The message says why, in a few words that many can share."""


def changed_lines(files: tuple[FileDiff, ...]) -> int:
    return sum(line.kind is not LineKind.CONTEXT for file in files for line in file.lines())
