"""The Responses API: the only one in which OpenAI's models reason and use tools together."""

import hashlib
from typing import Any

from pydantic import BaseModel

from agnus.config import Endpoint
from agnus.gateway.completions import Completion, Tokens, call_arguments
from agnus.gateway.conversation import Conversation, Offer
from agnus.gateway.dialect import Dialect
from agnus.gateway.values import ToolCall


def request(endpoint: Endpoint, dialect: Dialect, said: Conversation) -> dict[str, Any]:
    body: dict[str, Any] = {"input": _items(said)}
    if said.offer is not Offer.NONE:
        # Strict is the default here, and would make every optional argument required.
        body["tools"] = [{"type": "function", "strict": False, **vars(t)} for t in said.tools]
    elif dialect.reply_format == "json_schema":
        schema = {"name": said.prompt.schema_name, "schema": said.prompt.schema, "strict": True}
        body["text"] = {"format": {"type": "json_schema", **schema}}
    elif dialect.reply_format:
        body["text"] = {"format": {"type": dialect.reply_format}}
    if said.offer is Offer.CLOSED:
        body["tool_choice"] = "none"
    if dialect.limit_name:
        body["max_output_tokens"] = endpoint.answer_tokens
    if dialect.reasoning:
        body["reasoning"] = {"effort": dialect.reasoning}
    if dialect.sealed_reasoning:
        # Nothing is stored, so the next turn has to bring the reasoning back.
        body["include"] = ["reasoning.encrypted_content"]
    if dialect.cache_key:
        opening = f"{said.prompt.system}\n{said.prompt.user}".encode(errors="replace")
        body["prompt_cache_key"] = hashlib.sha256(opening).hexdigest()[:32]
    return body


def _items(said: Conversation) -> list[dict[str, Any]]:
    opening = {"system": said.prompt.system, "user": said.prompt.user}
    items = [{"role": role, "content": text} for role, text in opening.items() if text]
    for turn in said.turns:
        items += turn.reply.items
        for call, result in zip(turn.reply.calls, turn.results, strict=True):
            items.append({"type": "function_call_output", "call_id": call.id, "output": result})
    if said.closing:
        items.append({"role": "user", "content": said.closing})
    return items


class _Part(BaseModel):
    type: str = ""
    text: str = ""


class _Item(BaseModel):
    type: str
    content: list[_Part] | None = None
    phase: str | None = None
    call_id: str = ""
    name: str = ""
    arguments: Any = None


class _Details(BaseModel):
    reason: str | None = None


class _Reply(BaseModel):
    output: list[dict[str, Any]] | None = None
    status: str | None = None
    incomplete_details: _Details | None = None
    usage: Tokens | None = None


def read(document: object) -> Completion:
    reply = _Reply.model_validate(document)
    items = [_Item.model_validate(each) for each in reply.output or ()]
    messages = [each for each in items if each.type == "message"]
    final = [each for each in messages if each.phase != "commentary"] or messages
    parts = [part for each in final for part in each.content or ()]
    reason = (reply.incomplete_details or _Details()).reason
    ending = "stop" if reply.status in (None, "completed") else "error"
    return Completion(
        api="responses",
        content="".join(part.text for part in parts if part.type == "output_text"),
        calls=tuple(
            ToolCall(id=each.call_id, name=each.name, arguments=call_arguments(each.arguments))
            for each in items
            if each.type == "function_call"
        ),
        items=tuple(reply.output or ()),
        ending=reason if reason in ("max_output_tokens", "content_filter") else ending,
        refused=any(part.type == "refusal" for part in parts),
        tokens=reply.usage or Tokens(),
    )
