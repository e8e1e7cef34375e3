"""In a fix loop, a blocker that a new comment hides from its check is not fixed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from agnus.vocabulary import Severity
from reviews.analysers.secrets.reporting import ALLOWED, REVOKE
from reviews.pipeline.findings import Finding, Source, by_importance
from reviews.pipeline.identity import anchored
from reviews.pipeline.listing import Listings
from reviews.pipeline.request import Request
from reviews.pipeline.result import Result
from reviews.pipeline.silencers import Silencer, Silencers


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
