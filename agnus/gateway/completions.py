"""What a 200 holds. A refusal, a cut-off reply or a half-read prompt is not an answer."""

import json
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from agnus.config.endpoints import Api, Endpoint
from agnus.gateway.budgets import priced, tokens_in
from agnus.gateway.values import Fault, ToolCall, Usage

# Servers cut a prompt to their window, or half of it, give or take a few special tokens.
_USUAL_WINDOWS = [2**power for power in range(11, 21)]
_WINDOW_STEPS = 500, 512  # other windows are round numbers, and so are made-up counts
_WINDOW_SLACK = 8
_MOST_CHARACTERS_PER_TOKEN = 4.5
_SPARSEST_CHARACTERS_PER_TOKEN = 8
_TOOL_LIST_TOKENS = 500  # which a last request may leave out


def _count(reported: object) -> int:
    """An odd usage figure is no reason to throw a good reply away."""
    return int(reported) if isinstance(reported, int | float) and 0 <= reported < 1e8 else 0


def _named(*paths: str) -> Any:
    return Field(0, validation_alias=AliasChoices(*(AliasPath(*each.split(".")) for each in paths)))


Count = Annotated[int, BeforeValidator(_count)]


class Tokens(BaseModel, validate_by_name=True):
    """By the names of either API."""

    read: Count = _named("prompt_tokens", "input_tokens")
    written: Count = _named("completion_tokens", "output_tokens")
    total: Count = _named("total_tokens")
    cached: Count = _named(
        "prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"
    )
    cache_writes: Count = _named(
        "prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"
    )

    @property
    def produced(self) -> int:
        """Gemini counts its thinking in the total alone."""
        return max(self.written, self.total - self.read)


class Completion(BaseModel):
    api: Api
    content: str = ""  # whatever the model wrote, usable or not
    calls: tuple[ToolCall, ...] = ()
    # The reply in the API's own form. Signatures and hidden reasoning in it must go back untouched.
    items: tuple[dict[str, Any], ...] = ()
    ending: str = ""
    refused: bool = False
    tokens: Tokens = Tokens()

    @property
    def written(self) -> str:
        calls = (f"{call.name}({call.arguments})" for call in self.calls)
        return "\n".join(filter(None, [self.content, *calls]))

    @property
    def thinking(self) -> int:
        """Tokens beyond what it wrote for us. They go back with it, and may be read again."""
        return max(self.tokens.produced - tokens_in(self.written), 0)

    def spent(self, endpoint: Endpoint) -> Usage:
        tokens, written = self.tokens, self.tokens.produced
        cached, writes = tokens.cached, tokens.cache_writes
        return priced(endpoint, read=tokens.read, written=written, cached=cached, writes=writes)

    def require_whole(self) -> None:
        if not self.items:
            raise Fault("The model endpoint sent no reply.", passing=True)
        if self.ending.startswith("content_filter"):
            raise Fault(
                "The model endpoint's content filter stopped the reply.",
                passing=True,
                complaint="it was stopped by a content filter.",
            )
        if self.ending in ("error", "abort"):
            raise Fault("The model endpoint failed in the middle of the reply.", passing=True)
        if self.ending in ("length", "max_tokens", "model_length", "max_output_tokens"):
            raise cut_off()
        if self.refused:
            raise Fault("The model refused to answer.", passing=True, complaint="it was a refusal.")
        if not (self.content.strip() or self.calls):
            raise Fault("The model's reply was empty.", passing=True, complaint="it was empty.")

    def require_whole_prompt(self, endpoint: Endpoint, sent: str) -> None:
        """A low count alone proves nothing: proxies make figures up, or omit cached tokens."""
        read = self.tokens.read
        windows = [*_USUAL_WINDOWS, endpoint.context_window, endpoint.context_window // 2]
        rounded = (round(read / step) * step for step in _WINDOW_STEPS)
        windows += (each for each in rounded if _USUAL_WINDOWS[0] < each != read)
        fills_a_window = any(abs(read - window) <= _WINDOW_SLACK for window in windows)
        if fills_a_window and _dense_length(sent) > read * _MOST_CHARACTERS_PER_TOKEN:
            raise _half_read(read)

    def require_growth(self, previous: "Completion", added: str) -> None:
        """Ollama makes room by dropping the oldest message, the diff, and says nothing."""
        before, now = previous.tokens.read, self.tokens.read
        least = before + _dense_length(added) // _SPARSEST_CHARACTERS_PER_TOKEN
        # A count that stands still is made up, and one beside cached tokens may leave them out.
        is_telling = before and now not in (0, before) and not self.tokens.cached
        if is_telling and least > _USUAL_WINDOWS[0] and now < least - _TOOL_LIST_TOKENS:
            raise _half_read(now)


def cut_off() -> Fault:
    return Fault(
        "The model's reply was cut off. Raise the endpoint's max_output_tokens.",
        passing=True,
        too_long=True,
        complaint="it was cut off at the length limit.",
    )


def call_arguments(written: object) -> str:
    """Some servers send an object, where the APIs have it as text."""
    return written if isinstance(written, str) else json.dumps(written or {})


def echoed_arguments(arguments: str) -> str:
    """Servers parse the calls that come back to them, and refuse the request for a broken one."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"


def _dense_length(text: str) -> int:
    return len(" ".join(text.split()))


def _half_read(tokens: int) -> Fault:
    return Fault(
        f"The model read only {tokens} tokens of a longer prompt. Widen the server's window "
        "(OLLAMA_CONTEXT_LENGTH for Ollama), and set AGNUS_CONTEXT_WINDOW to match.",
        too_long=True,
    )
