"""Anchoring a finding to code, its two hashes, and finding it again after a push."""

import hashlib
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath

from agnus.diffs.notebooks import is_notebook
from reviews.core.finding import Finding
from reviews.core.listing import Listing, Listings, first_line, normalised

MAX_FLAGGED_LINES = 30
MAX_TWINS = 25  # equal lines looked at on each side, when a finding is sought again


def anchored(finding: Finding, listing: Listing) -> Finding:
    first, last = finding.line, finding.last_line
    inline = listing.shows(first, first)
    fits = first <= last < first + MAX_FLAGGED_LINES and (listing.shows(first, last) or not inline)
    if not fits:
        # Replacement code was written for the whole range, and would be wrong for one line.
        last, finding = first, replace(finding, replacement=None)
    if is_notebook(listing.path):  # it was written for the cell, and the file is JSON
        finding = replace(finding, replacement=None)
    code = listing.code(first, last)
    equals = listing.lines_like(code)
    return replace(
        finding,
        file=listing.path,
        end_line=last if last > first else None,
        inline=inline and listing.takes_comments,
        code=code,
        occurrence=bisect_left(equals, first),
        twins=max(len(equals) - 1, 0),
        surroundings=listing.surroundings(first),
    )


class Fingerprints:
    """Hands them out. A second bug of one kind on one line gets the next that is free."""

    def __init__(self, earlier: Iterable[Finding] = ()) -> None:
        self._taken = {finding.fingerprint for finding in earlier}
        self._ordinals: dict[tuple[object, ...], Iterator[int]] = defaultdict(count)

    def given_to(self, finding: Finding, listing: Listing) -> Finding:
        """The finding with its fingerprint and its signature."""
        kind = finding.rule_id or finding.category
        parts = listing.origin, first_line(finding.code), finding.occurrence, kind
        candidates = (_sha256(*parts, ordinal) for ordinal in self._ordinals[parts])
        fingerprint = next(each for each in candidates if each not in self._taken)
        return replace(finding, fingerprint=fingerprint, signature=signature(finding))


def signature(finding: Finding) -> str:
    """The same kind of remark in this part of the repository."""
    pattern = finding.rule_id or " ".join(re.findall(r"[^\W\d]+", finding.description.lower()))
    return _sha256(pattern, file_scope(finding.file), finding.severity)


def file_scope(file: str) -> str:
    path = PurePosixPath(file)
    return str(path.parent / f"*{path.suffix}")


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """A finding of an earlier review, in today's code."""

    finding: Finding  # at its present line if `intact`, else at its last known one
    intact: bool  # whether the flagged code still stands


def found_again(finding: Finding, listings: Listings) -> Earlier:
    home = listings.renamed.get(finding.file, finding.file)
    if listings[finding.file].exists:
        paths = [finding.file]
    elif listings[home].exists:
        paths = [home]
    else:
        # Git sees no rename between two names that the base branch never had.
        paths = listings.new_paths_with(finding.code)
    if not finding.code.strip():
        # It flags no code (a whole file, say), so only losing the file changes it.
        return Earlier(finding=replace(finding, file=home), intact=home in listings.diffs)
    for path in paths:
        if (line := _present_line(finding, listings[path])) is not None:
            end_line = line + finding.last_line - finding.line
            moved = replace(finding, line=line, end_line=end_line)
            return Earlier(finding=anchored(moved, listings[path]), intact=True)
    return Earlier(finding=replace(finding, file=home, inline=False), intact=False)


def _present_line(finding: Finding, listing: Listing) -> int | None:
    extra_lines, code = finding.last_line - finding.line, normalised(finding.code)
    equals = listing.lines_like(finding.code)
    first = max(finding.occurrence - MAX_TWINS, 0)
    # One of several equal lines is gone. Only its neighbours can show that ours is left.
    needs_neighbours = len(equals) <= finding.twins
    candidates = []
    for nth, line in enumerate(equals[first : first + 2 * MAX_TWINS], start=first):
        other_neighbours = listing.surroundings(line) != finding.surroundings
        if other_neighbours and needs_neighbours:
            continue
        if normalised(listing.code(line, line + extra_lines)) == code:
            candidates.append((other_neighbours, nth != finding.occurrence, line))
    return min(candidates)[-1] if candidates else None


def _sha256(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()
