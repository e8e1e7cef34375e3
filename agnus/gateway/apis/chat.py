"""Chat Completions, which every compatible server has."""

import secrets
from typing import Any

from pydantic import BaseModel

from agnus.config import Endpoint
from agnus.gateway.completions import Completion, Tokens, call_arguments, echoed_arguments
from agnus.gateway.conversation import Conversation, Offer
from agnus.gateway.dialect import Dialect
from agnus.gateway.values import ToolCall


def request(endpoint: Endpoint, dialect: Dialect, said: Conversation) -> dict[str, Any]:
    body: dict[str, Any] = {"messages": _messages(dialect, said)}
    if said.offer is not Offer.NONE:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in said.tools]
    elif dialect.reply_format == "json_schema":
        schema = {"name": said.prompt.schema_name, "schema": said.prompt.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif dialect.reply_format:
        body["response_format"] = {"type": dialect.reply_format}
    if said.offer is Offer.CLOSED:
        body["tool_choice"] = "none"
    if dialect.limit_name:
        body[dialect.limit_name] = endpoint.answer_tokens
    if dialect.reasoning:
        body["reasoning_effort"] = dialect.reasoning
    return body


def _messages(dialect: Dialect, said: Conversation) -> list[dict[str, Any]]:
    system, user = said.prompt.system, said.prompt.user
    if said.closing and not said.turns:  # some templates refuse two user messages in a row
        user += f"\n\n{said.closing}"
    texts = {"system": system, "user": user}
    if not (dialect.system_role and system):
        texts = {"user": f"{system}\n\n{user}".lstrip()}
    messages: list[dict[str, Any]] = [
        {"role": role, "content": text} for role, text in texts.items()
    ]
    for turn in said.turns:
        messages += turn.reply.items
        for call, result in zip(turn.reply.calls, turn.results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    if said.closing and said.turns:
        messages.append({"role": "user", "content": said.closing})
    return messages


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Function(BaseModel, extra="allow"):
    name: str | None = None
    arguments: Any = None


class _Call(BaseModel, extra="allow"):
    id: str | None = None
    type: str | None = "function"
    function: _Function = _Function()


class _Message(BaseModel, extra="allow"):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] | None = None
    usage: Tokens | None = None


def read(document: object) -> Completion:
    reply = _Reply.model_validate(document)
    tokens = reply.usage or Tokens()
    if not reply.choices:
        return Completion(api="chat", tokens=tokens)
    message = reply.choices[0].message or _Message()
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    calls: dict[str, ToolCall] = {}
    for call in message.tool_calls or ():
        # Each result is paired with its call by this id, and some servers give none.
        if not call.id or call.id in calls:
            call.id = f"call_{secrets.token_hex(8)}"
        arguments = call_arguments(call.function.arguments)
        calls[call.id] = ToolCall(id=call.id, name=call.function.name or "", arguments=arguments)
        call.function.arguments = echoed_arguments(arguments)
    item = message.model_dump(exclude_none=True) | {"role": "assistant", "content": content or None}
    return Completion(
        api="chat",
        content=content,
        calls=tuple(calls.values()),
        items=(item,),
        ending=(reply.choices[0].finish_reason or "").lower(),
        refused=bool(message.refusal),
        tokens=tokens,
    )
