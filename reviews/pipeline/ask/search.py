"""Searching the head's files. RE2 takes time in proportion to the text, whatever the pattern."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import re2

from agnus.redaction import Tokeniser
from reviews.pipeline.ground.readable import OpenFile, ReadableCode, Unreadable

MAX_SECONDS = 10  # for all the searches of one turn
MAX_MATCHES, MAX_MATCHES_IN_A_FILE = 40, 10
MAX_PROGRAM = 2000  # RE2's measure of the work for each character
SEARCHED_OF_A_LINE = 2000
_BLOCK = 25  # lines that are ruled out together: each call into RE2 has a fixed cost
_STRETCH = 50_000  # characters between two looks at the clock


@dataclass(kw_only=True)
class Hits:
    file: OpenFile
    numbers: list[int]


@dataclass(kw_only=True)
class Search:
    pattern: str
    paths: frozenset[str]
    hits: dict[str, Hits] = field(default_factory=dict)
    as_plain_text: bool = False  # it is no regular expression that RE2 takes
    out_of_time: bool = False

    def __post_init__(self) -> None:
        options = re2.Options()
        options.log_errors, options.never_nl = False, True
        with suppress(re2.error):
            self._regex = re2.compile(f"(?m){self.pattern}", options)
            if self._regex.programsize <= MAX_PROGRAM:
                return
        self._regex, self.as_plain_text = re2.compile(re2.escape(self.pattern), options), True

    @property
    def is_full(self) -> bool:
        shown = (min(len(each.numbers), MAX_MATCHES_IN_A_FILE) for each in self.hits.values())
        return sum(shown) >= MAX_MATCHES

    def may_match(self, text: str, deadline: float) -> bool:
        if len(text) <= _STRETCH:
            return time.monotonic() < deadline and bool(self._regex.search(text))
        starts = (n for n in range(0, len(text), _STRETCH) if time.monotonic() < deadline)
        return any(self._regex.search(text[n : n + _STRETCH + SEARCHED_OF_A_LINE]) for n in starts)

    def look_in(self, path: str, file: OpenFile, deadline: float) -> None:
        """In what the model may see. A match on a hidden value would spell it out, bit by bit."""
        numbers = [
            number
            for start in range(0, len(file.lines), _BLOCK)
            if self.may_match("\n".join(block := file.lines[start : start + _BLOCK]), deadline)
            for number, line in enumerate(block, start + 1)
            if time.monotonic() < deadline
            and self._regex.search(line[:SEARCHED_OF_A_LINE])
            and ("@" not in line or self._regex.search(Tokeniser().hide(line)[:SEARCHED_OF_A_LINE]))
        ]
        if numbers:
            self.hits[path] = Hits(file=file, numbers=numbers)


def run_together(searches: Sequence[Search], paths: Sequence[str], code: ReadableCode) -> None:
    """In one pass over `paths`, which come in the order in which matches are wanted."""
    deadline = time.monotonic() + MAX_SECONDS
    for path in paths:
        if not (wanting := [each for each in searches if path in each.paths and not each.is_full]):
            continue
        text = code.unmasked(path).replace("\r\n", "\n")
        for search in wanting:
            if search.may_match(text, deadline):
                with suppress(Unreadable):
                    search.look_in(path, code.open(path), deadline)
        if time.monotonic() >= deadline:
            for search in searches:
                search.out_of_time = not search.is_full
            return
