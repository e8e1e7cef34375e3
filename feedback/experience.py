"""What a review learns from one repository's judged comments: the pipeline's `Experience`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from uuid import UUID

from django.db.models import F, Sum

from agnus.config import ReviewSettings
from agnus.gateway import Embedder, Vector
from agnus.models import Repository
from agnus.vocabulary import DataTag, counted
from feedback.calibration.labels import comment_of, teaching
from feedback.calibration.versions import in_force_for, most_specific
from feedback.memory.suppressions import OTHER_FILES, dismissed_signatures, note_suppression
from feedback.memory.vectors import nearest
from feedback.models import Embedding, Judgement, Suppression
from feedback.scoring.resemblance import NEIGHBOURS, Precedent, rejections_like
from feedback.scoring.scorer import Scorer
from feedback.scoring.values import Outcome, Record
from reviews.core.finding import Finding, Reason, Source, Suppressed
from reviews.core.identity import file_scope
from reviews.core.request import Estimate, Example, may_be_hidden


class TeamExperience:
    def __init__(
        self, repository: Repository, settings: ReviewSettings, embedder: Embedder
    ) -> None:
        self._repository, self._settings = repository, settings
        self._model = embedder.name
        self._limit = settings.feedback.dismissal_limit
        # Scores and dismissals want the same neighbours, and each search is a whole scan.
        self._nearest = cache(self._search)

    @cached_property
    def _has_rejections(self) -> bool:
        return self._repository.judgements.exclude(lesson__in=["", Outcome.ACCEPTED]).exists()

    def has_examples(self) -> bool:
        accepted = self._repository.judgements.filter(lesson=Outcome.ACCEPTED)
        return self._settings.feedback.examples > 0 and accepted.exists()

    def examples(self, passages: Sequence[Vector]) -> list[Example]:
        count = self._settings.feedback.examples
        ids = nearest(self._repository.pk, Embedding.Kind.EXAMPLE, self._model, passages, count)
        rows = self._repository.findings.annotate(tags=F("review__data_tags")).in_bulk(ids)
        return [
            Example(
                id=row.pk,
                file=row.file,
                description=row.description,
                code=row.code,
                tags=frozenset(map(DataTag, row.tags)),
            )
            for row in (rows[pk] for pk in ids if pk in rows)
            if not self._settings.ignores(row.file)
        ]

    def dismissed(
        self, findings: Sequence[Finding], vectors: Mapping[str, Vector]
    ) -> list[Suppressed]:
        signatures = (finding.signature for finding in findings)
        by_signature = dismissed_signatures(self._repository.pk, signatures, self._limit)
        suppressed = []
        for finding in findings:
            is_comparable = finding.source is Source.MODEL and self._has_rejections
            vector = vectors.get(finding.description) if is_comparable else None
            if causes := by_signature.get(finding.signature):
                note_suppression(Suppression.Kind.SIGNATURE, causes)
                detail = f"{_tally(causes)} in {file_scope(finding.file)}."
                suppressed.append(
                    Suppressed(finding=finding, reason=Reason.DISMISSED, detail=detail)
                )
            elif vector and (causes := self._rejections_like(finding, vector)):
                note_suppression(Suppression.Kind.MEANING, causes)
                detail = f"{_tally(causes)} in other words: {causes[0].finding.description[:200]}"
                reason = Reason.SIMILAR_TO_DISMISSED
                suppressed.append(Suppressed(finding=finding, reason=reason, detail=detail))
        return suppressed

    def estimates(
        self, remarks: Sequence[Finding], vectors: Mapping[str, Vector]
    ) -> dict[UUID, Estimate]:
        """`remarks` are all of the model's. Those left out of the answer get the plain filter."""
        repository = self._repository
        calibrations = in_force_for(repository)
        decided = [
            (each, calibration)
            for each in remarks
            if may_be_hidden(each) and (calibration := most_specific(calibrations, each.category))
        ]
        comments = [
            comment_of(
                each,
                repository.name,
                siblings=len(remarks) - 1,
                vector=vectors.get(each.description),
            )
            for each, _ in decided
        ]
        rules = _strengths(
            repository, "rule_id", {each.rule_id for each in comments if each.rule_id}
        )
        signatures = _strengths(
            repository, "judgement__signature", {each.signature for each in comments}
        )
        found = {}
        for (finding, calibration), comment in zip(decided, comments, strict=True):
            record = Record(
                rule_accepted=rules[comment.rule_id, True],
                rule_rejected=rules[comment.rule_id, False],
                signature_accepted=signatures[comment.signature, True],
                signature_rejected=signatures[comment.signature, False],
                neighbours=tuple(self._nearest(tuple(comment.vector))[0]) if comment.vector else (),
            )
            found[finding.id] = Estimate(
                score=Scorer.model_validate(calibration.scorer).score(comment, record),
                threshold=calibration.threshold or 0,
                calibration=str(calibration),
            )
        return found

    def _rejections_like(self, finding: Finding, vector: Vector) -> list[Judgement]:
        nearby, judged = self._nearest(tuple(vector))
        precedents = [
            each
            for each in nearby
            if judged[each.id].reason != OTHER_FILES
            or file_scope(judged[each.id].finding.file) == file_scope(finding.file)
        ]
        alike = rejections_like(
            finding.description, precedents, limit=self._limit, model=self._model
        )
        return [judged[precedent.id] for precedent in alike]

    def _search(self, vector: tuple[float, ...]) -> tuple[list[Precedent], dict[UUID, Judgement]]:
        cosines = nearest(
            self._repository.pk, Embedding.Kind.REMARK, self._model, [list(vector)], NEIGHBOURS
        )
        judged = Judgement.objects.filter(lifted=False).select_related("finding").in_bulk(cosines)
        precedents = [
            Precedent(
                id=pk,
                text=each.finding.description,
                cosine=cosine,
                accepted=each.lesson == Outcome.ACCEPTED,
                weight=each.weight,
            )
            for pk, cosine in cosines.items()
            if (each := judged.get(pk))
        ]
        return precedents, judged


def _tally(causes: Sequence[Judgement]) -> str:
    ignored = sum(cause.lesson == Outcome.IGNORED for cause in causes)
    counts = {"dismissed": len(causes) - ignored, "ignored": ignored}
    return " and ".join(
        f"{what} {counted(n, 'time')}" for what, n in counts.items() if n
    ).capitalize()


def _strengths(
    repository: Repository, field: str, values: set[str]
) -> Mapping[tuple[str | None, bool], float]:
    """By the field's value and whether the finding was accepted."""
    tally: dict[tuple[str | None, bool], float] = defaultdict(float)
    if values:
        rows = teaching().filter(
            judgement__repository=repository, source=Source.MODEL, **{f"{field}__in": values}
        )
        sums = rows.values_list(field, "judgement__lesson").annotate(Sum("judgement__freshness"))
        for value, lesson, total in sums:
            tally[value, lesson == Outcome.ACCEPTED] += total * Outcome(lesson).strength
    return tally
