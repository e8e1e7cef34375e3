"""The rules that a piece of evidence may be about."""

from itertools import islice

from django.db.models import F
from pgvector.django import MaxInnerProduct

from agnus.gateway import Embedder, EmbeddingFailed
from agnus.jobs.lease import release_connection
from feedback.models import RuleVector
from feedback.proposals.ground import Ground
from reviews.pipeline.likeness import overlap, stems
from rules.models import Rule

NEAREST = 8
BATCH = 64


def nearest_rules(ground: Ground, text: str, embedder: Embedder) -> list[Rule]:
    rules = ground.rules()
    if rules.count() <= NEAREST:
        return list(rules)
    try:
        _embed_rules(ground, embedder)
        release_connection()
        (query,) = embedder.embed([text])
    except EmbeddingFailed:
        words = stems(text)
        return sorted(rules, key=lambda rule: -overlap(words, stems(_text(rule))))[:NEAREST]
    embedded = rules.filter(embedding__model=embedder.name)
    return list(embedded.order_by(MaxInnerProduct("embedding__vector", query))[:NEAREST])


def _embed_rules(ground: Ground, embedder: Embedder) -> None:
    release_connection()
    embedder.prepare()
    current = RuleVector.objects.filter(model=embedder.name, version=F("rule__version"))
    waiting = iter(ground.rules().exclude(pk__in=current.values("pk")))
    while batch := list(islice(waiting, BATCH)):
        release_connection()
        vectors = embedder.embed([_text(rule) for rule in batch])
        RuleVector.objects.bulk_create(
            [
                RuleVector(rule=rule, version=rule.version, model=embedder.name, vector=vector)
                for rule, vector in zip(batch, vectors, strict=True)
            ],
            update_conflicts=True,
            unique_fields=["rule"],
            update_fields=["version", "model", "vector"],
        )


def _text(rule: Rule) -> str:
    content = rule.content
    return "\n".join([content.statement, *content.bad_examples[:1], *content.good_examples[:1]])
