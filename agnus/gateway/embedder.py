"""Turns texts into vectors, with a local model or an endpoint."""

import math
from collections.abc import Sequence

from agnus.config import EmbeddingSettings
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.values import EmbeddingFailed, Vector
from agnus.redaction import Tokeniser, tags_in
from agnus.threads import about_to_wait

MAX_CHARACTERS = 2000  # of each text; the rest is left out


class Embedder:
    """Cheap to make, and safe to share between threads."""

    def __init__(self, settings: EmbeddingSettings, checkpoint: Checkpoint | None = None) -> None:
        self._settings = settings
        self._checkpoint = checkpoint or Checkpoint()

    @property
    def enabled(self) -> bool:
        return self._settings.enabled

    @property
    def name(self) -> str:
        """Vectors can be compared only if they were made under the same name."""
        if self._settings.base_url:
            return f"{self._settings.model} at {self._settings.base_url}"
        return str(self._settings.folder or self._settings.model)

    def allows(self, text: str = "") -> bool:
        """One text that policy forbids fails the whole of `embed`."""
        if not self._settings.base_url:
            return True  # nothing leaves this process
        return self._checkpoint.tagged(tags_in(text)).allows(self._settings)

    def prepare(self) -> None:
        """Download the model if need be, and see that it works."""
        self.download()
        self.embed(["ready"])

    def download(self) -> None:
        if self.enabled and not self._settings.base_url:
            from agnus.gateway.local_embeddings import download

            about_to_wait()
            download(self._settings)

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """One vector of length 1 for each text. A local model must already be on disk."""
        if not self.enabled:
            raise EmbeddingFailed("Embeddings are turned off.")
        sendable = [_sendable(text) for text in texts]
        if not (distinct := list(dict.fromkeys(sendable))):
            return []
        about_to_wait()
        vectors = self._vectors(distinct, originals=texts)
        if len({len(vector) for vector in vectors}) > 1:
            raise EmbeddingFailed("The embedding model gave vectors of different sizes.")
        by_text = dict(zip(distinct, map(_unit, vectors), strict=True))
        return [by_text[text] for text in sendable]

    def _vectors(self, texts: list[str], *, originals: Sequence[str]) -> list[Vector]:
        # `openai` and `onnxruntime` are slow to import.
        if self._settings.base_url:
            from agnus.gateway.remote_embeddings import fetch

            checkpoint = self._checkpoint.tagged(tag for text in originals for tag in tags_in(text))
            return fetch(self._settings.base_url, self._settings, texts, checkpoint)
        from agnus.gateway.local_embeddings import loaded

        return loaded(self._settings).vectors(texts)


def _sendable(text: str) -> str:
    """Endpoints refuse an empty text, and tokenisers a lone surrogate."""
    hidden = Tokeniser().hide(text)  # before the cut, which could leave most of a card number
    return hidden.strip()[:MAX_CHARACTERS].encode(errors="replace").decode() or "."


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise EmbeddingFailed("The embedding model gave a vector that is zero or not a number.")
    return [value / length for value in vector]
