"""Holding a model to the code that it quotes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

from agnus.diffs import Change, Line, LineKind
from reviews.core.finding import Finding, Source
from reviews.core.listing import Listing

NEARBY_LINES = 15
MAX_FRAGMENTS = 20
MIN_TELLING = 12  # characters of a quote, less its spaces
MAX_FILES_SEARCHED = 1000

_ELISION = re.compile(r"\n|\.\.\.|…")
# What the prompt puts before a line, and what models put around one.
_DRESSING = re.compile(r"^\s*(```\w*|(line )?\d+[:|]? *[+-]?|[+-])", re.IGNORECASE)


def _bare(text: str) -> str:
    return "".join(text.split()).replace('"', "").replace("'", "").replace("`", "")


def _fragments(finding: Finding) -> list[str]:
    quote = (finding.evidence or "") if finding.source is Source.MODEL else ""
    parts = (_bare(_DRESSING.sub("", part)) for part in _ELISION.split(quote))
    return [part for part in parts if re.search(r"\w", part)][:MAX_FRAGMENTS]


class Quotes:
    def __init__(self, change: Change, shown: Iterable[str]) -> None:
        """`shown` is the context that the model had beside the diff, and what it opened."""
        self._change, self._shown = change, shown
        self._flagged_files: dict[str, str] = {}

    def is_real(self, finding: Finding) -> bool:
        """No quote is no lie. Of a long quote, most must be found, as models retype code."""
        missing = fragments = _fragments(finding)
        for code in self._bare_texts(finding.file) if fragments else ():
            missing = [fragment for fragment in missing if fragment not in code]
            if len(missing) * 2 < len(fragments):
                return True
        return not fragments

    def stands_in(self, finding: Finding, path: str) -> bool:
        code = _bare(self._change.after.read(path) or "")
        return any(fragment in code for fragment in _fragments(finding))

    def _bare_texts(self, path: str) -> Iterator[str]:
        """The likeliest first."""
        yield from self._diff_and_context
        tree = self._change.after
        if path not in self._flagged_files:
            self._flagged_files[path] = _bare(tree.read(path) or "")
        yield self._flagged_files[path]
        suffix = PurePosixPath(path).suffix
        alike = (other for other in tree.paths() if other.endswith(suffix))
        yield from (_bare(tree.read(other) or "") for other in islice(alike, MAX_FILES_SEARCHED))

    @cached_property
    def _diff_and_context(self) -> tuple[str, str]:
        lines = (line.text for file in self._change.diff.files for line in file.lines())
        return _bare("".join(lines)), _bare("".join(self._shown))


def quoted_lines(finding: Finding, lines: Iterable[Line]) -> list[int]:
    """The added lines that its quote holds. Scraps such as `return err` tell no place."""
    fragments = [each for each in _fragments(finding) if len(each) >= MIN_TELLING]
    added = (line for line in lines if line.kind is LineKind.ADDED) if fragments else ()
    return [line.new or 0 for line in added if any(each in _bare(line.text) for each in fragments)]


def at_its_quote(finding: Finding, listing: Listing) -> Finding:
    """Moves an anchored finding: models miscount lines more often than they misquote them."""
    if not (fragments := _fragments(finding)):
        return finding
    flagged = _bare(finding.code)
    if any(fragment in flagged for fragment in fragments):
        return finding
    numbers = range(finding.line - NEARBY_LINES, finding.line + NEARBY_LINES + 1)
    nearby = {n: _bare(listing.code(n, n)) for n in numbers}
    for fragment in fragments:
        lines = [n for n, code in nearby.items() if fragment in code]
        # A quote of unchanged code may be the background to a finding that is rightly placed.
        lines = [
            n for n in lines if listing.shows(n, n) or not listing.shows(finding.line, finding.line)
        ]
        if lines:
            line = min(lines, key=lambda n: abs(n - finding.line))
            return replace(finding, line=line, end_line=None, replacement=None)
    return finding
