"""Stage 5: which findings are said, which are held back, and which are now resolved."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from reviews.pipeline.carrying import Carried
from reviews.pipeline.converging import already_reviewed
from reviews.pipeline.findings import Finding, Reason, Source, Suppressed, by_importance
from reviews.pipeline.identity import Earlier, Fingerprints, anchored
from reviews.pipeline.listing import Listings
from reviews.pipeline.merging import Merger
from reviews.pipeline.quotes import Quotes, at_its_quote
from reviews.pipeline.recall import Recall
from reviews.pipeline.request import Request
from reviews.pipeline.rulebook import Rulebook
from reviews.pipeline.screening import Screen
from reviews.pipeline.second_look import SecondLook
from reviews.pipeline.threshold import Threshold, wins_its_lot


class Arbitration:
    """Takes one review's findings through each filter, and keeps the reason for each loss."""

    def __init__(
        self,
        request: Request,
        listings: Listings,
        recall: Recall,
        rulebook: Rulebook,
        quotes: Quotes,
        second_look: SecondLook,
        screen: Screen,
    ) -> None:
        self._settings, self._history = request.settings, request.history
        self._listings, self._recall, self._rulebook = listings, recall, rulebook
        self._quotes, self._second_look, self._screen = quotes, second_look, screen
        self._converging = request.converging
        self._threshold = Threshold(request, recall)
        self._fingerprints = Fingerprints((*self._history.open, *self._history.resolved))
        self.open: list[Finding] = []
        self.suppressed: list[Suppressed] = []
        self.resolved: list[Finding] = []

    def decide(
        self,
        found: Iterable[Finding],
        earlier: Sequence[Earlier],
        is_over: Callable[[Earlier], bool],
    ) -> None:
        """`is_over` says whether an open finding that nobody repeated counts as fixed."""
        findings, history = self._within_rules(self._anchored(found)), self._history
        known = [*findings, *history.open, *history.resolved, *history.held_back]
        likeness = self._recall.likeness(findings, known)
        carried = Carried(history, earlier, self._listings, likeness, self._is_unsure)
        new = self._sifted(self._threshold.scored(findings), Merger(likeness), carried)
        for finding in carried.held_back:
            self._suppress(finding, Reason.OVER_LIMIT, "Held back earlier.")
        still_open = list(carried.repeated)
        for old in carried.unrepeated.values():
            over = is_over(old) or self._rulebook.objection(old.finding)
            (self.resolved if over else still_open).append(self._rulebook.as_cited(old.finding))
        self.open = sorted([*still_open, *self._capped(new)], key=by_importance)

    def _anchored(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = []
        for finding in sorted(map(self._rulebook.as_cited, findings), key=by_importance):
            listing = self._listings[self._listings.resolve(finding.file)]
            if not (listing.exists and self._may_read(listing.path)):
                self._suppress(finding, Reason.UNKNOWN_FILE, "The review has no such file.")
            elif self._quotes.is_real(placed := anchored(finding, listing)):
                kept.append(anchored(at_its_quote(placed, listing), listing))
            else:
                detail = "The code that it quotes is not in the repository."
                self._suppress(placed, Reason.QUOTE_NOT_FOUND, detail)
        return kept

    def _may_read(self, path: str) -> bool:
        """A model can name any file, and one outside the change may be under another policy."""
        if path in self._listings.diffs:
            return not self._settings.ignores(path)
        return self._screen.admits(path, "", frozenset())

    def _within_rules(self, findings: Sequence[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            if objection := self._rulebook.objection(finding):
                self._suppress(finding, *objection)
            else:
                kept.append(finding)
        return kept

    def _sifted(self, findings: list[Finding], merger: Merger, carried: Carried) -> list[Finding]:
        """The new findings that stand. What was merged into a refuted one gets its own turn."""
        kept: list[Finding] = []
        doubted = False
        while findings:
            # Checks first, then the remarks that will pass the threshold: the ones to keep.
            findings.sort(key=lambda each: (each.source is Source.MODEL, self._is_unsure(each)))
            originals, repeats = merger.merge(findings)
            wanted = self._wanted(carried.new_among(originals))
            refuted = self._second_look.refuted(wanted, doubted=doubted)
            kept += self._without(wanted, refuted)
            gone = {each.finding.id for each in refuted}
            merger.withdraw(gone)
            findings, doubted = [], True
            for repeat in repeats:
                if (original := repeat.original).id in gone:
                    findings.append(repeat.finding)
                else:
                    detail = f"Repeats the {original.source} finding at {original.place}."
                    self._suppress(repeat.finding, Reason.DUPLICATE, detail)
        return kept

    def _wanted(self, new: Sequence[Finding]) -> list[Finding]:
        findings = [self._fingerprints.given_to(each, self._listings[each.file]) for each in new]
        if self._converging:
            late = already_reviewed(findings, self._history.coverage, self._listings)
            findings = self._without(findings, late)
        return self._confident(self._without(findings, self._recall.dismissed(findings)))

    def _confident(self, findings: Sequence[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            if not (detail := self._threshold.shortfall(finding)):
                kept.append(finding)
            elif wins_its_lot(miss := self._threshold.with_its_chance(finding)):
                kept.append(miss)
            else:
                self._suppress(miss, Reason.BELOW_THRESHOLD, detail)
        return sorted(kept, key=_near_misses_last)

    def _capped(self, findings: Iterable[Finding]) -> list[Finding]:
        limit, kept = self._settings.max_comments, []
        said: Counter[bool] = Counter()  # inline comments and lines of the summary, apart
        for finding in sorted(findings, key=_near_misses_last):
            said[finding.inline] += 1
            if finding.blocks or said[finding.inline] <= limit:
                kept.append(finding)
            else:
                detail = f"Over the limit of {limit} comments a review."
                self._suppress(finding, Reason.OVER_LIMIT, detail)
        return kept

    def _is_unsure(self, finding: Finding) -> bool:
        return self._threshold.shortfall(finding) is not None

    def _suppress(self, finding: Finding, reason: Reason, detail: str) -> None:
        if not finding.fingerprint:
            finding = Fingerprints().given_to(finding, self._listings[finding.file])
        self.suppressed.append(Suppressed(finding=finding, reason=reason, detail=detail))

    def _without(self, findings: Sequence[Finding], lost: Sequence[Suppressed]) -> list[Finding]:
        self.suppressed += lost
        ids = {each.finding.id for each in lost}
        return [finding for finding in findings if finding.id not in ids]


def _near_misses_last(finding: Finding) -> tuple[object, ...]:
    """A sort key, so that a near miss takes no other finding's place under a limit."""
    return finding.posting_probability < 1, by_importance(finding)
