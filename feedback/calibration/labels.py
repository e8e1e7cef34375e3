"""Stored findings and their judgements, as the labels that scoring learns from."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from django.db.models import Count, F, QuerySet

from agnus.gateway import Vector
from agnus.models import Organisation, Repository
from agnus.vocabulary import Severity
from feedback.models import Embedding
from feedback.scoring.values import Comment, Label, Outcome
from reviews.core.finding import Finding, Source
from reviews.core.identity import signature
from reviews.models import StoredFinding

RECENT_PULLS = 500
MAX_LABELS = 10_000  # of one repository, in one recalibration
_BATCH = 500


def comment_of(
    finding: Finding, repository: str, *, siblings: int, vector: Vector | None, pr_number: int = 0
) -> Comment:
    return Comment(
        repository=repository,
        pr_number=pr_number,
        description=finding.description,
        file=finding.file,
        suggestion=finding.suggestion,
        code=finding.code,
        has_fix=bool(finding.replacement),
        confidence=finding.confidence,
        category=finding.category,
        severity=finding.severity,
        source=finding.source,
        rule_id=finding.rule_id,
        signature=finding.signature or signature(finding),
        siblings=siblings,
        vector=vector,
    )


def teaching() -> QuerySet[StoredFinding]:
    """Findings whose judgement may teach, each with its `lesson`."""
    judged = StoredFinding.objects.filter(
        judgement__lesson__in=list(Outcome), judgement__lifted=False
    )
    return judged.annotate(lesson=F("judgement__lesson"))


def recent_labels(repository: Repository, embedding_model: str) -> list[Label]:
    """Of the findings that a calibration decides on, oldest first."""
    recent = _of_recent_pulls(teaching().filter(repository=repository))
    return list(_labels(recent, embedding_model))


def recently_labelled(organisation: Organisation) -> QuerySet[Repository]:
    """The repositories of its latest labelled pull requests."""
    recent = _of_recent_pulls(teaching().filter(repository__organisation=organisation))
    return organisation.repositories.filter(pk__in=recent.values("repository"))


def _of_recent_pulls(rows: QuerySet[StoredFinding]) -> QuerySet[StoredFinding]:
    scored = rows.filter(source=Source.MODEL, curated=False)
    scored = scored.exclude(severity__in=[each for each in Severity if each.blocks])
    latest = scored.order_by("-created_at").values_list("pk", "pull_id", "review_id")
    pulls: set[object] = set()
    ids = []
    for pk, pull, review in latest[:MAX_LABELS]:
        pulls.add(pull or review)
        if len(pulls) > RECENT_PULLS:
            break
        ids.append(pk)
    return rows.filter(pk__in=ids)


def history(repository: Repository | None, since: datetime | None) -> Iterator[Label]:
    """All labels, oldest first and without vectors."""
    rows = teaching().filter(repository=repository) if repository else teaching()
    return _labels(rows.filter(created_at__gte=since) if since else rows, None)


def _labels(rows: QuerySet[StoredFinding], embedding_model: str | None) -> Iterator[Label]:
    named = rows.annotate(repository_name=F("repository__name"), number=F("pull__number"))
    stream = named.order_by("created_at", "pk").iterator(_BATCH)
    while batch := list(islice(stream, _BATCH)):
        remarks = StoredFinding.objects.filter(
            review__in={row.review_id for row in batch}, source=Source.MODEL
        )
        sizes = dict(remarks.values_list("review").annotate(Count("pk")))
        vectors = _vectors(batch, embedding_model) if embedding_model else {}
        for row in batch:
            comment = comment_of(
                row.finding,
                row.repository_name,
                # A diff sent by API has no number, and stands for a pull request of its own.
                pr_number=row.number or row.review_id.int % 10**15,
                siblings=max(sizes.get(row.review_id, 0) - 1, 0),
                vector=vectors.get(row.pk),
            )
            yield Label(
                **vars(comment),
                id=row.pk,
                outcome=Outcome(row.lesson),  # type: ignore[attr-defined]
                created_at=row.created_at,
                # One that was suppressed did not reach the team as a near miss.
                weight=1 if row.reason else 1 / row.posting_probability,
            )


def _vectors(rows: Sequence[StoredFinding], model: str) -> dict[object, Vector]:
    stored = Embedding.objects.filter(
        judgement__in=[row.pk for row in rows], kind=Embedding.Kind.REMARK, model=model
    )
    return {
        pk: list(map(float, vector)) for pk, vector in stored.values_list("judgement", "vector")
    }
