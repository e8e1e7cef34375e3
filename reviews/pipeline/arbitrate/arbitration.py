"""Which findings are said, which are held back, and which are now resolved."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from reviews.core.finding import Finding, Reason, Source, Suppressed, by_importance
from reviews.core.identity import Earlier, Fingerprints
from reviews.core.listing import Listings
from reviews.core.request import Request
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.arbitrate.carried import Carried
from reviews.pipeline.arbitrate.duplicates import Merger, Repeat
from reviews.pipeline.arbitrate.fix_rounds import already_reviewed
from reviews.pipeline.arbitrate.places import Places
from reviews.pipeline.arbitrate.second_look import LOWER, REFUTE, Ruling, SecondLook
from reviews.pipeline.arbitrate.threshold import Threshold, wins_its_lot
from reviews.pipeline.ground.recall import Recall


class Arbitration:
    """Takes one review's findings through each filter, and keeps the reason for each loss."""

    def __init__(
        self,
        request: Request,
        listings: Listings,
        recall: Recall,
        rulebook: Rulebook,
        places: Places,
        second_look: SecondLook,
    ) -> None:
        self._settings, self._history = request.settings, request.history
        self._listings, self._recall, self._rulebook = listings, recall, rulebook
        self._places, self._second_look = places, second_look
        self._doubts: dict[UUID, tuple[Reason, str]] = {}  # why a blocker's place may be wrong
        self._upheld: set[UUID] = set()  # blockers after a second look, whatever their score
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
        likeness = self._recall.likeness()
        earlier = [self._rulebook.inherited(old) for old in earlier]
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
            placed = self._places.place(finding)
            if placed.doubt and (placed.withheld or not finding.blocks):
                self._suppress(placed.finding, *placed.doubt)
                continue
            # Dropping it would pass the review, so it goes back to the model.
            if doubt := placed.doubt or self._causeless(placed.finding):
                self._doubts[finding.id] = doubt
            kept.append(placed.finding)
        return kept

    def _causeless(self, finding: Finding) -> tuple[Reason, str] | None:
        """A later round of a loop hears only of what the fix did, which may show elsewhere."""
        is_elsewhere = finding.source is Source.MODEL and finding.file not in self._listings.diffs
        if self._converging and finding.blocks and is_elsewhere:
            return Reason.ALREADY_REVIEWED, "It names no changed line that causes it."
        return None

    def _within_rules(self, findings: Sequence[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            if objection := self._rulebook.objection(finding):
                self._suppress(finding, *objection)
            else:
                kept.append(finding)
        return kept

    def _sifted(self, findings: list[Finding], merger: Merger, carried: Carried) -> list[Finding]:
        """The new findings that stand.

        One that the second look changes goes through the filters again, and so does what was
        merged into it.
        """
        kept: list[Finding] = []
        rulings: dict[UUID, Ruling] | None = None
        while findings:
            # Checks first, then the remarks that will pass the threshold: the ones to keep.
            findings.sort(key=by_importance)
            findings.sort(key=lambda each: (each.source is Source.MODEL, self._is_unsure(each)))
            originals, repeats = merger.merge(findings)
            wanted = self._wanted(carried.new_among(originals))
            if rulings is None:
                doubts = {key: why for key, (_, why) in self._doubts.items()}
                rulings = self._second_look.rulings(self._to_check(wanted, repeats), doubts)
            findings, gone = [], set()
            for finding in wanted:
                ruled = self._ruled(finding, rulings.pop(finding.id, None))
                if ruled == finding:
                    kept.append(
                        replace(finding, evidence=None) if finding.id in self._doubts else finding
                    )
                else:
                    merger.withdraw(finding)
                    gone.add(finding.id)
                    findings += self._within_rules([ruled] if ruled else [])
            for repeat in repeats:
                if (original := repeat.original).id in gone:
                    findings.append(repeat.finding)
                else:
                    detail = f"Repeats the {original.source} finding at {original.place}."
                    self._suppress(repeat.finding, Reason.DUPLICATE, detail)
        return kept

    def _to_check(self, findings: Sequence[Finding], repeats: Sequence[Repeat]) -> list[Finding]:
        setting = self._settings.second_look

        def needs_it(finding: Finding) -> bool:
            if finding.id in self._doubts or self._threshold.spares(finding):
                return True
            return setting == "all" or (setting == "blocking" and finding.blocks)

        chosen = {
            each.id: each for each in findings if each.source is Source.MODEL and needs_it(each)
        }
        return [*chosen.values(), *(each.finding for each in repeats if each.original.id in chosen)]

    def _ruled(self, finding: Finding, ruling: Ruling | None) -> Finding | None:
        """None if it is refuted."""
        if not ruling:
            return finding
        if ruling.verdict == REFUTE:
            self._suppress(
                finding, Reason.REFUTED, f"A second look refuted it. {ruling.reason}".strip()
            )
            return None
        # A rule's severity is its curator's choice.
        is_lower = ruling.severity.rank > finding.severity.rank and not finding.curated
        if ruling.verdict == LOWER and is_lower:
            finding = replace(finding, severity=ruling.severity)
        if finding.blocks:
            self._upheld.add(finding.id)
        if finding.id in self._doubts and (ruling.file or ruling.line):
            named = replace(
                finding, file=ruling.file or finding.file, line=ruling.line, end_line=None
            )
            placed = self._places.place(replace(named, evidence=None, replacement=None))
            if not placed.doubt:
                del self._doubts[finding.id]
                return placed.finding
        if finding.id in self._doubts and not finding.blocks:
            self._suppress(finding, *self._doubts[finding.id])
            return None
        return finding

    def _wanted(self, new: Sequence[Finding]) -> list[Finding]:
        findings = [self._fingerprints.given_to(each, self._listings[each.file]) for each in new]
        if self._converging:
            placed = [each for each in findings if each.id not in self._doubts]
            late = already_reviewed(placed, self._history.coverage, self._listings)
            findings = self._without(findings, late)
        return self._confident(self._without(findings, self._recall.dismissed(findings)))

    def _confident(self, findings: Sequence[Finding]) -> list[Finding]:
        kept = []
        for finding in findings:
            if finding.id in self._upheld or not (detail := self._threshold.shortfall(finding)):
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
