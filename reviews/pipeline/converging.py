"""In a fix loop, the model may remark only on what the fix touched. Or the loop might never end."""

from collections.abc import Sequence
from functools import cache

from reviews.pipeline.coverage import Coverage
from reviews.pipeline.findings import Finding, Reason, Source, Suppressed
from reviews.pipeline.listing import Listings
from reviews.pipeline.marks import MarkedFile, origin

_DETAIL = "An earlier round reviewed these lines, and the fix did not touch them."


def already_reviewed(
    findings: Sequence[Finding], seen: Coverage, listings: Listings
) -> list[Suppressed]:
    """Those of the new findings that come too late."""

    @cache
    def touched(path: str) -> set[int]:
        return _touched_lines(listings.marked(path), seen)

    def is_late(finding: Finding) -> bool:
        file = listings.diffs.get(finding.file)
        if file is None:
            return bool(seen.files)
        if origin(file) not in seen.files:
            return False
        if not finding.line:
            return not touched(file.path)
        return touched(file.path).isdisjoint(range(finding.line, finding.last_line + 1))

    return [
        Suppressed(finding=finding, reason=Reason.ALREADY_REVIEWED, detail=_DETAIL)
        for finding in findings
        if finding.source is Source.MODEL and is_late(finding)
    ]


def _touched_lines(file: MarkedFile, seen: Coverage) -> set[int]:
    """A line that was taken out, with none put in its place, touches those on both sides."""
    fresh, numbers = seen.fresh_lines(file), set[int]()
    for hunk in file.diff.hunks:
        above, gap = 0, False
        for line in hunk.lines:
            if line.new is None:
                gap = gap or line in fresh
                continue
            if line in fresh:
                numbers.add(line.new)
            elif gap:
                numbers |= {above, line.new}
            above, gap = line.new, False
        if gap:
            numbers.add(above)
    return numbers
