"""Embedding judged comments, in the background, and finding the nearest."""

import time
from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import F, Func, IntegerField
from django.db.models.functions import Least
from pgvector.django import MaxInnerProduct

from agnus.gateway import Embedder, EmbeddingFailed, Gateway, Vector
from agnus.jobs import Lease
from agnus.limits.ledger import DatabaseLedger
from agnus.repositories.settings import config_for
from agnus.vocabulary import DataTag, counted
from feedback.models import Embedding, Judgement, Outcome
from reviews.models import StoredFinding

BATCH = 64
BACKLOG_SECONDS = 240


# Exact search within one repository. An approximate index would pick its candidates first and
# filter by repository afterwards, leaving a small repository with none.
def nearest(
    repository_id: int, kind: Embedding.Kind, model: str, queries: Sequence[Vector], count: int
) -> dict[UUID, float]:
    """Finding ids with their cosine to the closest query, best first."""
    # Vectors have unit length, so this is minus the cosine, at a third of the work.
    distances = [MaxInnerProduct("vector", query) for query in queries]
    distance = Least(*distances) if len(distances) > 1 else distances[0]
    rows = Embedding.objects.filter(repository_id=repository_id, kind=kind, model=model)
    # A server may put another model behind the same name, and PostgreSQL refuses unequal sizes.
    size = Func("vector", function="vector_dims", output_field=IntegerField())
    rows = rows.alias(size=size).filter(size=len(queries[0]))
    best = rows.annotate(distance=distance).order_by("distance")[:count]
    return {pk: -distance for pk, distance in best.values_list("judgement_id", "distance")}


def forget_vectors(finding_id: UUID) -> None:
    Embedding.objects.filter(judgement_id=finding_id).delete()


def embed_judgements(lease: Lease, finding_id: str | None = None) -> str:
    """One comment or, on the schedule, all that were missed or have another model's vectors."""
    model = Gateway(config_for(None)).embedder
    if not model.enabled:
        return "Embeddings are turned off."
    waiting = Judgement.objects.exclude(lesson="").exclude(embedded_with=model.name)
    if finding_id:
        waiting = waiting.filter(pk=UUID(finding_id))
    else:
        lease.lock(lease.job.name)
    newest_first = waiting.select_related("finding", "repository").order_by("-judged_at")
    tagged = newest_first.annotate(tags=F("finding__review__data_tags"))
    done, stop_at = 0, time.monotonic() + BACKLOG_SECONDS
    while time.monotonic() < stop_at and (batch := list(tagged[:BATCH])):
        groups = defaultdict(list)
        for each in batch:
            groups[each.repository, frozenset(map(DataTag, each.tags))].append(each)
        for (repository, tags), group in groups.items():
            config = config_for(repository)
            tags |= config.tags_for(
                repository.name, [j.finding.file for j in group], config.defaults
            )
            gateway = Gateway(config, ledger=DatabaseLedger(repository))
            try:
                _embed(group, gateway.routed(tags=tags, purpose="examples").embedder)
            except EmbeddingFailed as failure:
                return f"Embedded {counted(done, 'comment')}; the rest wait. {failure}"
            done += len(group)
    return f"Embedded {counted(done, 'comment')}."


def _embed(batch: Sequence[Judgement], embedder: Embedder) -> None:
    wanted = [(each, Embedding.Kind.REMARK, each.finding.description) for each in batch]
    wanted += [
        (each, Embedding.Kind.EXAMPLE, _example_text(each.finding))
        for each in batch
        if each.lesson == Outcome.ACCEPTED
    ]
    # What policy keeps from the endpoint gets no vector, and must not hold up the rest.
    wanted = [item for item in wanted if embedder.allows(item[2])]
    if wanted:
        embedder.prepare()
    vectors = embedder.embed([text for _, _, text in wanted])
    with transaction.atomic():
        # A vote may have changed meanwhile. Its own job embeds that comment.
        ids = [each.pk for each in batch]
        _hold_votes(ids)
        lessons = dict(Judgement.objects.filter(pk__in=ids).values_list("pk", "lesson"))
        current = [each.pk for each in batch if lessons.get(each.pk) == each.lesson]
        Embedding.objects.filter(judgement__in=current).delete()
        Embedding.objects.bulk_create(
            Embedding(
                judgement=each,
                repository_id=each.repository_id,
                kind=kind,
                model=embedder.name,
                vector=vector,
            )
            for (each, kind, _), vector in zip(wanted, vectors, strict=True)
            if each.pk in current
        )
        Judgement.objects.filter(pk__in=current).update(embedded_with=embedder.name)


def _hold_votes(finding_ids: Sequence[UUID]) -> None:
    """Until the transaction ends: `record_signal` locks the same rows."""
    findings = StoredFinding.objects.filter(pk__in=finding_ids).order_by("pk")
    list(findings.select_for_update().values("pk"))


def _example_text(finding: StoredFinding) -> str:
    # Code first: it is compared with diffs, and a long text is cut at the end.
    return f"{finding.code}\n{finding.description}"
