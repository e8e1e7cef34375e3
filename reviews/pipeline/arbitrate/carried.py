"""Earlier reviews' findings: carried forward so that nothing is said twice, or resolved."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reviews.core.batches import Opinion
from reviews.core.finding import Finding, Source
from reviews.core.identity import Earlier, found_again
from reviews.core.likeness import Likeness
from reviews.core.listing import Listings
from reviews.core.request import History, Request
from reviews.core.result import AnalyserRun
from reviews.pipeline.analyse.selection import Selection
from reviews.pipeline.arbitrate.duplicates import match_earlier


class Resolver:
    def __init__(
        self, request: Request, selection: Selection, opinion: Opinion, runs: Sequence[AnalyserRun]
    ) -> None:
        self._request, self._opinion = request, opinion
        self._checks_ran = not any(run.error for run in runs)
        self._unchecked = {note.path for run in runs for note in (*run.unchecked, *run.foreign)}
        self._unchecked.update(note.path for note in selection.unchecked)

    def is_over(self, earlier: Earlier) -> bool:
        """Whether an open finding that this review did not repeat is fixed."""
        finding = earlier.finding
        if self._request.settings.ignores(finding.file) and finding.source is not Source.SCANNER:
            return True
        if finding.source is not Source.MODEL:
            # Checks run on the whole change each time, so their silence counts, if they ran.
            return self._checks_ran and finding.file not in self._unchecked
        if finding.id in self._opinion.fixed:
            return True
        # A model's silence about unchanged code proves nothing.
        if earlier.intact:
            return False
        return self._was_shown(finding) or not self._request.gateway.configured

    def _was_shown(self, finding: Finding) -> bool:
        if finding.blocks:
            return finding.id in self._opinion.rechecked
        return finding.file not in self._opinion.missed


class Carried:
    """The earlier findings of one pull request. At most one new finding continues each."""

    def __init__(
        self,
        history: History,
        earlier: Sequence[Earlier],
        listings: Listings,
        likeness: Likeness,
        is_unsure: Callable[[Finding], bool],
    ) -> None:
        self._coverage, self._listings = history.coverage, listings
        self._likeness, self._is_unsure = likeness, is_unsure
        self._was_resolved = {finding.id for finding in history.resolved}
        self._closed = {
            finding.id: found_again(finding, listings)
            for finding in (*history.resolved, *history.held_back)
        }
        self._fresh_numbers: dict[str, set[int | None]] = {}
        self.unrepeated = {old.finding.id: old for old in earlier}  # open before this review
        self.repeated: list[Finding] = []  # open still, or again
        self.held_back: list[Finding] = []

    def new_among(self, findings: Sequence[Finding]) -> list[Finding]:
        """Those that continue no earlier finding. The others join `repeated` or `held_back`."""
        return self._without_closed(self._without_open(findings))

    def _without_open(self, findings: Sequence[Finding]) -> list[Finding]:
        earlier = list(self.unrepeated.values())
        matches = match_earlier(findings, earlier, self._is_fresh, self._likeness)
        for new in findings:
            if old := matches.get(new.id):
                self.repeated.append(_continued(self.unrepeated.pop(old.finding.id), new))
        return [finding for finding in findings if finding.id not in matches]

    def _without_closed(self, findings: Sequence[Finding]) -> list[Finding]:
        """A fixed finding that comes back is reopened, and one held back stays so."""
        closed = list(self._closed.values())
        matches = match_earlier(findings, closed, lambda _: True, self._likeness)
        unsaid = []
        for new in findings:
            old = matches.get(new.id)
            was_resolved = old and old.finding.id in self._was_resolved
            if old and was_resolved and old.intact and not self._is_unsure(new):
                self.repeated.append(_continued(self._closed.pop(old.finding.id), new))
            elif old and not was_resolved and not new.blocks:
                # Or each push would let the next few through.
                self.held_back.append(_continued(self._closed.pop(old.finding.id), new))
            else:
                unsaid.append(new)
        return unsaid

    def _is_fresh(self, finding: Finding) -> bool:
        """Whether its line is one that the model had not seen before this review."""
        path = finding.file
        if path in self._listings.diffs and path not in self._fresh_numbers:
            lines = self._coverage.fresh_lines(self._listings.marked(path))
            self._fresh_numbers[path] = {line.new for line in lines}
        return finding.line in self._fresh_numbers.get(path, ())


def _continued(earlier: Earlier, new: Finding) -> Finding:
    """The earlier finding, in the words that were posted, at the place where it now stands."""
    old = earlier.finding
    # A check's or a rule's severity is a setting, which may have changed. A model's merely wavers.
    severity = old.severity if new.source is Source.MODEL and not new.curated else new.severity
    if earlier.intact:
        return replace(old, severity=severity)
    return replace(
        new,
        id=old.id,
        fingerprint=old.fingerprint,
        signature=old.signature,
        severity=severity,
        description=old.description,
        suggestion=old.suggestion,
        confidence=old.confidence,
        dismissed_by=old.dismissed_by,
        score=old.score,
        posting_probability=old.posting_probability,
    )
