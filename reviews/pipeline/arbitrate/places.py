"""Where a finding belongs, however loosely the model named the place."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from reviews.core.finding import Finding, Reason, Source
from reviews.core.identity import anchored
from reviews.core.listing import Listings
from reviews.pipeline.arbitrate.quotes import Quotes, at_its_quote, quoted_lines
from reviews.pipeline.ask.tool_arguments import plain_path
from reviews.pipeline.classify.screen import Screen
from reviews.pipeline.ground.readable import ReadableCode, Unreadable, Withheld

_NO_FILE = Reason.UNKNOWN_FILE, "The review has no such file."
_NO_QUOTE = Reason.QUOTE_NOT_FOUND, "The code that it quotes is not in the repository."


@dataclass(frozen=True, kw_only=True)
class Placed:
    finding: Finding
    doubt: tuple[Reason, str] | None = None
    withheld: bool = False  # it is about a file that the model was not to see


class Places:
    def __init__(
        self, screen: Screen, listings: Listings, quotes: Quotes, code: ReadableCode
    ) -> None:
        self._listings, self._quotes, self._code = listings, quotes, code
        self._mask, self._ignores = screen.mask, screen.request.settings.ignores

    def place(self, finding: Finding) -> Placed:
        if finding.source is not Source.MODEL:
            return Placed(finding=anchored(finding, self._listings[finding.file]))
        related = self._related(finding)
        line = finding.related_line if related else 0
        finding = replace(finding, related_file=related, related_line=line)
        try:
            path = self._path(finding.file, finding)
        except Withheld:
            unrelated = replace(finding, related_file="", related_line=0, end_line=None)
            if not (cause := self._cause(finding)):
                return Placed(finding=unrelated, doubt=_NO_FILE, withheld=True)
            path, line = cause
            finding = replace(unrelated, line=line, replacement=None)
        if path is None:
            unplaced = replace(finding, file=self._mask(finding.file), end_line=None)
            return Placed(finding=unplaced, doubt=_NO_FILE)
        finding = self._at(finding, path, finding.line)
        if not self._quotes.is_real(finding):
            return Placed(finding=finding, doubt=_NO_QUOTE)
        listing = self._listings[path]
        finding = anchored(at_its_quote(finding, listing), listing)
        is_changed = listing.shows(finding.line, finding.line)
        return Placed(finding=finding if is_changed else self._at_its_cause(finding))

    def _at(self, finding: Finding, path: str, line: int) -> Finding:
        diff = self._listings.diffs.get(path)
        if diff and diff.deleted:
            finding = replace(finding, line=0, end_line=None, replacement=None)
        elif line != finding.line:
            finding = replace(finding, line=line, end_line=None, replacement=None)
        return anchored(finding, self._listings[path])

    def _at_its_cause(self, finding: Finding) -> Finding:
        """From where a fault shows to the changed line behind it, if the model named one."""
        if not (cause := self._cause(finding)):
            return finding
        # A line past the end of its file was miscounted, and is no place to link to.
        is_real = finding.line in self._listings[finding.file].lines
        shows_at, on_line = (finding.file, finding.line) if is_real else ("", 0)
        moved = replace(finding, related_file=shows_at, related_line=on_line, end_line=None)
        return self._at(replace(moved, replacement=None), *cause)

    def _cause(self, finding: Finding) -> tuple[str, int] | None:
        diffs, path, line = self._listings.diffs, finding.related_file, finding.related_line
        if path in diffs and (finding.file not in diffs or self._listings[path].shows(line, line)):
            return path, line
        quoted = [(path, lines[0]) for path, lines in self._quoted(finding).items()]
        return quoted[0] if len(quoted) == 1 else None

    def _related(self, finding: Finding) -> str:
        try:
            return (finding.related_file and self._path(finding.related_file)) or ""
        except Withheld:
            return ""

    def _path(self, written: str, finding: Finding | None = None) -> str | None:
        name = self._listings.resolve(written)
        if name not in self._listings.diffs:
            name = self._listings.resolve(
                plain_path(re.sub(r"(:\d+(-\d+)?)+$| \(.*\)$", "", written))
            )
        if name in self._listings.diffs and not self._ignores(name):
            return name
        changed = [path for path in self._listings.diffs if not self._ignores(path)]
        # An untouched `index.js` at the root is seldom the one that is meant.
        is_loose = finding and not (finding.related_file or self._quotes.stands_in(finding, name))
        if is_loose and len(ending := _ending_in(name, changed)) == 1:
            return ending[0]
        meant = _ending_in(name, changed) or _ending_in(PurePosixPath(name).name, changed)
        quoted = list(self._quoted(finding)) if finding else []
        if len(both := [path for path in meant if path in quoted]) == 1:
            return both[0]
        try:
            self._code.open(name)
        except Unreadable as problem:
            guesses = meant, quoted, _ending_in(name, list(self._code.paths()))
            guess = next((each[0] for each in guesses if len(each) == 1), None)
            if isinstance(problem, Withheld) and (
                self._ignores(name) or self._listings[name].exists
            ):
                raise
            return guess if guess is None or guess in changed else self._opened(guess)
        return name

    def _opened(self, path: str) -> str | None:
        try:
            self._code.open(path)
        except Unreadable:
            return None
        return path

    def _quoted(self, finding: Finding) -> dict[str, list[int]]:
        """The changed files whose added lines it quotes."""
        files = (file for file in self._listings.diffs.values() if not self._ignores(file.path))
        found = {file.path: quoted_lines(finding, file.lines()) for file in files}
        return {path: lines for path, lines in found.items() if lines}


def _ending_in(name: str, paths: list[str]) -> list[str]:
    return [path for path in paths if f"/{path}".lower().endswith(f"/{name.lower()}")]
