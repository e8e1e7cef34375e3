"""Merging the findings of one review that say the same thing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from reviews.pipeline.findings import Finding, Source, by_importance
from reviews.pipeline.likeness import Likeness
from reviews.pipeline.matching import repeats


@dataclass(frozen=True, kw_only=True)
class Repeat:
    finding: Finding
    original: Finding


class Merger:
    """Remembers the findings that stand, by line, so that only neighbours are compared."""

    def __init__(self, likeness: Likeness) -> None:
        self._likeness = likeness
        self._by_line: dict[tuple[str, int], list[Finding]] = defaultdict(list)

    def merge(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Repeat]]:
        """Of two that say the same, the one given first stands. A check's finding always does."""
        originals, merged = [], []
        for finding in findings:
            if finding.source is Source.MODEL and (original := self._original_of(finding)):
                merged.append(Repeat(finding=finding, original=original))
                continue
            originals.append(finding)
            for line in range(finding.line, finding.last_line + 1):
                self._by_line[finding.file, line].append(finding)
        return sorted(originals, key=by_importance), merged

    def withdraw(self, finding: Finding) -> None:
        """Nothing counts as a repeat of it any more."""
        for line in range(finding.line, finding.last_line + 1):
            here = self._by_line[finding.file, line]
            here[:] = [each for each in here if each.id != finding.id]

    def _original_of(self, remark: Finding) -> Finding | None:
        lines = range(remark.line - 1, remark.last_line + 2)
        near = {each.id: each for n in lines for each in self._by_line.get((remark.file, n), ())}
        return next((each for each in near.values() if repeats(remark, each, self._likeness)), None)
