"""In a fix loop, a blocker that a new comment hides is not fixed.

And the model may remark only on what the fix touched, or the loop might never end.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from agnus.vocabulary import Severity
from reviews.analysers.secrets.findings import ALLOWED, REVOKE
from reviews.core.coverage import Coverage
from reviews.core.finding import Finding, Reason, Source, Suppressed, by_importance
from reviews.core.identity import anchored
from reviews.core.listing import Listings
from reviews.core.marks import MarkedFile, origin
from reviews.core.request import Request
from reviews.core.result import Result
from reviews.pipeline.arbitrate.silencers import Silencer, Silencers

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


def with_silenced(result: Result, request: Request, listings: Listings) -> Result:
    """Keeps silenced blockers open, and notes the comments that were there from the start."""
    in_file = cache(lambda path: Silencers(listings[path]))

    def over(finding: Finding) -> list[Silencer]:
        return in_file(finding.file).over(finding)

    if request.converging:
        result = _still_blocking(_reopened(result, request, listings, over), request)
    known, noted = {old.id for old in request.history.open}, request.history.coverage.silencers
    silencers = {
        finding.fingerprint: noted.get(finding.fingerprint, ())
        if finding.id in known
        else _comments(over(finding))
        for finding in result.findings
        if finding.blocks
    }
    silencers = {fingerprint: found for fingerprint, found in silencers.items() if found}
    return replace(result, coverage=replace(result.coverage, silencers=silencers))


def _still_blocking(result: Result, request: Request) -> Result:
    """A person may excuse a secret with an allow comment. An agent that is to fix it may not."""
    earlier = {old.id: old for old in request.history.open}
    taken = {each.place for each in result.findings if each.id in result.silenced}
    raised = {}
    for finding in result.findings:
        if finding.source is not Source.SCANNER or finding.severity.blocks or finding.dismissed_by:
            continue
        if (old := earlier.get(finding.id)) and old.blocks:
            raised[finding.id] = replace(finding, severity=old.severity)
        elif not old and finding.suggestion == ALLOWED and finding.place not in taken:
            raised[finding.id] = replace(finding, severity=Severity.ERROR, suggestion=REVOKE)
    findings = sorted((raised.get(each.id, each) for each in result.findings), key=by_importance)
    return replace(result, findings=tuple(findings), silenced=(*result.silenced, *raised))


def _comments(silencers: list[Silencer]) -> tuple[str, ...]:
    whole_file = {each.comment for each in silencers if each.whole_file}
    return (*sorted(whole_file), *(each.comment for each in silencers if not each.whole_file))


def _reopened(
    result: Result, request: Request, listings: Listings, over: Callable[[Finding], list[Silencer]]
) -> Result:
    known, noted = {old.id for old in request.history.open}, request.history.coverage.silencers
    # A model's blocker stays open even when the model goes quiet about it.
    remarks = [f for f in result.findings if f.source is Source.MODEL and f.id in known]
    silenced, taken = {}, set()
    for finding in (*result.resolved, *remarks):
        if not finding.blocks or request.settings.ignores(finding.file):
            continue
        old = Counter(noted.get(finding.fingerprint, ()))
        for silencer in over(finding):
            was_there = old[silencer.comment] > 0
            if not silencer.whole_file:
                old[silencer.comment] -= 1
            # Of two equal lines, one may be fixed and the other silenced.
            claim = finding.file, silencer.line, finding.description
            if not was_there and claim not in taken:
                taken.add(claim)
                last = silencer.line + finding.last_line - finding.line
                moved = replace(finding, line=silencer.line, end_line=last)
                silenced[finding.id] = anchored(moved, listings[finding.file])
                break
    findings = {finding.id: finding for finding in result.findings} | silenced
    return replace(
        result,
        findings=tuple(sorted(findings.values(), key=by_importance)),
        resolved=tuple(finding for finding in result.resolved if finding.id not in silenced),
        silenced=tuple(silenced),
    )
