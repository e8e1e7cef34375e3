"""One review's use of embeddings. Without them it goes on, and its receipt says so."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import UUID

from agnus.gateway import EmbeddingFailed, Vector
from reviews.core.batches import NUMBER_WIDTH, Piece
from reviews.core.finding import Finding, Source, Suppressed
from reviews.core.likeness import Likeness
from reviews.core.request import Estimate, Example, Request, may_be_hidden

MAX_PASSAGES = 8
PASSAGE_LINES = 20


class _OnDemand(dict[str, Vector]):
    """Most reviews compare no two remarks, and need not load a model."""

    def __init__(self, embed: Callable[[Sequence[str]], list[Vector]]) -> None:
        self._embed = embed

    def get(self, text: str, default: Any = None) -> Any:
        if text not in self:
            self.update(zip([text], self._embed([text]), strict=False))
        return super().get(text, default)


class Recall:
    def __init__(self, request: Request) -> None:
        self._experience, self._gateway = request.experience, request.gateway
        self._banned = bool(request.model_ban)
        self._vectors = _OnDemand(self._embed)
        self._failed = False
        self.note: str | None = None  # the embedding model, or why there was none
        self.estimates: Mapping[UUID, Estimate] = {}

    def examples_for(self, pieces: Sequence[Piece]) -> Sequence[Example]:
        if not (self._experience and self._experience.has_examples()):
            return ()
        vectors = self._embed(_passages(pieces))
        return self._experience.examples(vectors) if vectors else ()

    def likeness(self) -> Likeness:
        """A measure for comparing the model's new findings with each other and with the rest."""
        return Likeness(self._vectors, self._gateway.embedder.name)

    def dismissed(self, findings: Sequence[Finding]) -> Sequence[Suppressed]:
        exposed = [finding for finding in findings if may_be_hidden(finding)]
        if not (self._experience and exposed):
            return ()
        return self._experience.dismissed(exposed, self._vectors)

    def estimate(self, findings: Sequence[Finding]) -> Mapping[UUID, Estimate]:
        remarks = [finding for finding in findings if finding.source is Source.MODEL]
        if self._experience and remarks:
            self.estimates = self._experience.estimates(remarks, self._vectors)
        return self.estimates

    def _embed(self, texts: Sequence[str]) -> list[Vector]:
        if not (self._experience and texts) or self._banned or self._failed:
            return []
        try:
            vectors = self._gateway.embedder.embed(texts)
        except EmbeddingFailed as failure:
            self._failed, self.note = True, f"unavailable: {failure}"
            return []
        self.note = self._gateway.embedder.name
        return vectors


def _passages(pieces: Sequence[Piece]) -> list[str]:
    """Stretches of changed code, spread over the change. One vector would blur them all."""
    passages = []
    for piece in pieces:
        rows = [row[NUMBER_WIDTH + 1 :] for row in piece.rows if not piece.blocker]
        changed = [row[1:].strip() for row in rows if row.startswith("+") and row[1:].strip()]
        changed = changed or [row[1:].strip() for row in rows if row.startswith("-")]
        starts = range(0, len(changed), PASSAGE_LINES)
        passages += ["\n".join(changed[start : start + PASSAGE_LINES]) for start in starts]
    passages = [passage for passage in passages if passage.strip()]
    return passages[:: math.ceil(len(passages) / MAX_PASSAGES) or 1]
