"""The two APIs that carry a conversation."""

import json
from typing import Any

from agnus.config import Endpoint
from agnus.gateway.apis import chat, responses
from agnus.gateway.completions import Completion
from agnus.gateway.conversation import Conversation
from agnus.gateway.dialect import Dialect
from agnus.gateway.values import Fault


def request_body(endpoint: Endpoint, dialect: Dialect, said: Conversation) -> dict[str, Any]:
    write = responses.request if dialect.api == "responses" else chat.request
    body = {"model": endpoint.model, **write(endpoint, dialect, said)}
    if (temperature := dialect.temperature_for(endpoint)) is not None:
        body["temperature"] = temperature
    if dialect.store:
        body["store"] = False  # left out, the provider keeps the prompt, or its settings decide
    if endpoint.extra_parameters:
        body["extra_body"] = endpoint.extra_parameters
    return _encodable(body)


def read_completion(dialect: Dialect, body: bytes) -> Completion:
    read = responses.read if dialect.api == "responses" else chat.read
    try:
        return read(_encodable(json.loads(body)))
    except (ValueError, RecursionError):
        raise Fault(
            "The model endpoint sent something other than a chat completion. Check the base "
            "URL (most end in /v1).",
            passing=True,
            down=True,
        ) from None


def _encodable(document: object) -> dict[str, Any]:
    """Files that are not UTF-8, and some replies, hold lone surrogates, which UTF-8 cannot."""
    text = json.dumps(document, ensure_ascii=False).encode(errors="replace")
    cleaned: dict[str, Any] = json.loads(text)
    return cleaned
