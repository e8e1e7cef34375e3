"""The calibrated scores of one review's findings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from uuid import UUID

from django.db.models import Sum

from agnus.gateway import Vector
from agnus.models import Repository
from feedback.calibration.labels import comment_of, teaching
from feedback.calibration.versions import in_force_for, most_specific
from feedback.scoring.resemblance import Precedent
from feedback.scoring.scorer import Scorer
from feedback.scoring.values import Outcome, Record
from reviews.core.finding import Finding, Source
from reviews.core.request import Estimate, may_be_hidden


def estimates(
    repository: Repository,
    remarks: Sequence[Finding],
    vectors: Mapping[str, Vector],
    precedents: Callable[[Vector], Sequence[Precedent]],
) -> dict[UUID, Estimate]:
    """`remarks` are all of the model's. Those left out of the answer get the plain filter."""
    calibrations = in_force_for(repository)
    decided = [
        (each, calibration)
        for each in remarks
        if may_be_hidden(each) and (calibration := most_specific(calibrations, each.category))
    ]
    comments = [
        comment_of(
            each, repository.name, siblings=len(remarks) - 1, vector=vectors.get(each.description)
        )
        for each, _ in decided
    ]
    rules = _tally(repository, "rule_id", {each.rule_id for each in comments if each.rule_id})
    signatures = _tally(repository, "judgement__signature", {each.signature for each in comments})
    found = {}
    for (finding, calibration), comment in zip(decided, comments, strict=True):
        record = Record(
            rule_accepted=rules[comment.rule_id, True],
            rule_rejected=rules[comment.rule_id, False],
            signature_accepted=signatures[comment.signature, True],
            signature_rejected=signatures[comment.signature, False],
            neighbours=tuple(precedents(comment.vector)) if comment.vector else (),
        )
        found[finding.id] = Estimate(
            score=Scorer.model_validate(calibration.scorer).score(comment, record),
            threshold=calibration.threshold or 0,
            calibration=str(calibration),
        )
    return found


def _tally(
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
