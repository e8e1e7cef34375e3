"""Where a model is served."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    HttpUrl,
    JsonValue,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from agnus.config.sections import Section

Region = Annotated[str, StringConstraints(min_length=1, max_length=50, to_lower=True)]
Api = Literal["chat", "responses"]
Effort = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{1,20}$", to_lower=True)]

# Budgets, policy or the reading of replies rest on what Agnus puts in these.
_OWN_PARAMETERS = """model messages input instructions tools tool_choice response_format stream n
    store background conversation previous_response_id truncation max_tokens max_completion_tokens
    max_output_tokens"""


class Destination(Section):
    """What the operator declares of a server. Nothing here can be verified."""

    region: Region | None = None
    baa: bool = False  # a HIPAA business associate agreement covers it
    local: bool = False  # it runs on the operator's own machines
    max_concurrent: int | None = Field(default=None, ge=1, le=100_000)  # requests, of all workers


class Endpoint(Destination):
    name: str = Field(min_length=1, max_length=100)
    base_url: str
    model: str = Field(min_length=1, max_length=200)
    api_key_env: str | None = None  # the setting that holds the key; None for a keyless server
    context_window: int = Field(default=128_000, ge=2048)  # tokens
    max_output_tokens: int | None = Field(default=None, ge=1)
    timeout: float = Field(default=180, gt=0, le=3600)  # seconds, for a whole call
    input_price: float = Field(default=0, ge=0)  # per million tokens
    output_price: float = Field(default=0, ge=0)
    cached_input_price: float | None = Field(default=None, ge=0)  # None: as `input_price`
    cache_write_price: float | None = Field(default=None, ge=0)
    api: Api | None = None  # None: Responses on OpenAI and Azure, else Chat Completions
    tools: bool = True
    reasoning_effort: Effort | None = "medium"  # None: not sent
    temperature: float | None = Field(default=None, ge=0, le=2)  # None: 0, unless it reasons
    extra_parameters: dict[str, JsonValue] = {}  # laid over each request's body

    @property
    def answer_tokens(self) -> int:
        """The room kept for an answer, hidden reasoning included."""
        return self.max_output_tokens or min(16_000, self.context_window // 4)

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, written: str) -> str:
        try:
            url = HttpUrl(written)
        except ValidationError:
            raise ValueError("Expected an address such as http://localhost:11434/v1") from None
        if url.username or url.password or url.query or url.fragment:
            raise ValueError("The address cannot hold a user, a password, a ? or a #")
        return str(url).rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")

    @field_validator("api_key_env")
    @classmethod
    def _name_of_a_setting(cls, written: str | None) -> str | None:
        if written is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", written):
            raise ValueError("Expected the name of a setting, such as OPENAI_API_KEY, not a key")
        return written

    @field_validator("extra_parameters")
    @classmethod
    def _not_our_own(cls, written: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := written.keys() & _OWN_PARAMETERS.split():
            raise ValueError(f"Agnus sets {min(taken)} itself")
        return written

    @model_validator(mode="after")
    def _room_for_a_prompt(self) -> Self:
        if self.context_window - self.answer_tokens < 1024:
            raise ValueError("max_output_tokens must leave 1024 tokens of context_window free")
        return self
