"""Where models are served: those that review, and the one that turns text into vectors."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    JsonValue,
    PrivateAttr,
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

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def _plain_address(written: str) -> str:
    try:
        url = HttpUrl(written)
    except ValidationError:
        raise ValueError("Expected an address such as http://localhost:11434/v1") from None
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("The address cannot hold a user, a password, a ? or a #")
    return str(url).rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


def _name_of_a_setting(written: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", written):
        raise ValueError("Expected the name of a setting, such as OPENAI_API_KEY, not a key")
    return written


Address = Annotated[str, AfterValidator(_plain_address)]
EmbeddingAddress = Annotated[Address, AfterValidator(lambda url: url.removesuffix("/embeddings"))]
SettingName = Annotated[str, AfterValidator(_name_of_a_setting)]


class Destination(Section):
    """What the operator declares of a server. Nothing here can be verified."""

    region: Region | None = None
    baa: bool = False  # a HIPAA business associate agreement covers it
    local: bool = False  # it runs on the operator's own machines
    max_concurrent: int | None = Field(default=None, ge=1, le=100_000)  # requests, of all workers


class Endpoint(Destination):
    name: str = Field(min_length=1, max_length=100)
    base_url: Address
    model: str = Field(min_length=1, max_length=200)
    api_key_env: SettingName | None = None  # which holds the key; None for a keyless server
    context_window: int = Field(default=128_000, ge=2048)  # tokens
    max_output_tokens: int | None = Field(default=None, ge=1)
    timeout: float = Field(default=180, gt=0, le=3600)  # seconds, for a whole call
    # Per million tokens. With neither, they come from a list of the providers' prices.
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    cached_input_price: float | None = Field(default=None, ge=0)  # None: as `input_price`
    cache_write_price: float | None = Field(default=None, ge=0)
    api: Api | None = None  # None: Responses on OpenAI and Azure, else Chat Completions
    tools: bool = True
    reasoning_effort: Effort | None = "medium"  # None: not sent
    temperature: float | None = Field(default=None, ge=0, le=2)  # None: 0, unless it reasons
    extra_parameters: dict[str, JsonValue] = {}  # laid over each request's body

    _stored_key: str = PrivateAttr(default="")  # from the set-up page

    def with_key(self, key: str) -> Self:
        keyed = self.model_copy()
        keyed._stored_key = key
        return keyed

    @property
    def stored_key(self) -> str:
        return self._stored_key

    @property
    def answer_tokens(self) -> int:
        """The room kept for an answer, hidden reasoning included."""
        return self.max_output_tokens or min(16_000, self.context_window // 4)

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


class EmbeddingSettings(Destination):
    enabled: bool = True
    model: str = Field(default=DEFAULT_MODEL, min_length=1, max_length=200)
    base_url: EmbeddingAddress | None = None  # None for a model that runs in this process
    api_key_env: SettingName | None = None
    timeout: float = Field(default=30, gt=0, le=3600)  # seconds, for one call to the endpoint

    @property
    def name(self) -> str:
        return "embeddings"

    @property
    def folder(self) -> Path | None:
        """Never a relative path: that would name a folder of the repository under review."""
        is_path = self.base_url is None and self.model.startswith(("/", "~/"))
        return Path(self.model).expanduser() if is_path else None

    @model_validator(mode="after")
    def _somewhere_to_run(self) -> Self:
        if not self.enabled:
            return self
        if self.base_url:
            if "model" not in self.model_fields_set:
                raise ValueError("With base_url, set model to the name that the endpoint knows")
        elif self.api_key_env:
            raise ValueError("With api_key_env, set base_url to the endpoint that takes the key")
        elif not (self.folder or _HUB_NAME.fullmatch(self.model)):
            raise ValueError(
                f"Expected a Hugging Face name such as {DEFAULT_MODEL}, or a folder's absolute "
                "path. An endpoint's model also needs embeddings.base_url"
            )
        return self
