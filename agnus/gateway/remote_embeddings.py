"""Vectors from an OpenAI-compatible endpoint. One attempt: the caller retries, or goes without."""

import time
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from agnus.config import EmbeddingSettings
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.exchange import api_key
from agnus.gateway.rejections import Rejection
from agnus.gateway.transport import post
from agnus.gateway.values import EmbeddingFailed, Fault, Vector

BATCH = 16  # at 4,096 dimensions, the answer stays within the transport's limit


class _Item(BaseModel):
    index: int | None = None  # Gemini leaves out the first
    embedding: Vector


class _Answer(BaseModel):
    data: list[_Item]


def fetch(
    base_url: str, settings: EmbeddingSettings, texts: Sequence[str], checkpoint: Checkpoint
) -> list[Vector]:
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
    vectors: list[Vector] = []
    try:
        for batch in batches:
            with checkpoint.slot(settings, deadline=time.monotonic() + settings.timeout):
                checkpoint.admit(settings, "\n".join(batch))
                vectors += _fetch(base_url, settings, batch)
    except Fault as fault:
        reason = "A text is too long for the model." if fault.too_long else fault
        raise EmbeddingFailed(f"Embedding with {settings.model} failed. {reason}") from None
    return vectors


def _fetch(base_url: str, settings: EmbeddingSettings, texts: Sequence[str]) -> list[Vector]:
    key = api_key(settings.api_key_env)
    request = {"model": settings.model, "input": texts, "encoding_format": "float"}
    response = post(base_url, key, request, seconds=settings.timeout, route="embeddings")
    if response.status != 200:
        raise Rejection.read(response, key=key).fault(private=" ".join([key or "", *texts]))
    try:
        items = _Answer.model_validate_json(response.body).data
    except ValidationError:
        raise Fault(
            "The endpoint sent something other than embeddings. Check the base URL (most end in "
            "/v1)."
        ) from None
    by_index = {
        place if item.index is None else item.index: item.embedding
        for place, item in enumerate(items)
    }
    if len(items) != len(texts) or by_index.keys() != set(range(len(texts))):
        raise Fault("The endpoint did not send one vector for each text.")
    return [by_index[index] for index in range(len(texts))]
