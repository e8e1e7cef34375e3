"""Which model turns text into vectors, and where it runs."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from agnus.config.endpoints import Destination, Endpoint

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class EmbeddingSettings(Destination):
    enabled: bool = True
    model: str = Field(default=DEFAULT_MODEL, min_length=1, max_length=200)
    base_url: str | None = None  # None for a model that runs in this process
    api_key_env: str | None = None
    timeout: float = Field(default=30, gt=0, le=3600)  # seconds, for one call to the endpoint

    @property
    def name(self) -> str:
        return "embeddings"

    @property
    def folder(self) -> Path | None:
        """Never a relative path: that would name a folder of the repository under review."""
        is_path = self.base_url is None and self.model.startswith(("/", "~/"))
        return Path(self.model).expanduser() if is_path else None

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, written: str | None) -> str | None:
        if written is None:
            return None
        return Endpoint._plain_address(written).removesuffix("/embeddings")

    @field_validator("api_key_env")
    @classmethod
    def _name_of_a_setting(cls, written: str | None) -> str | None:
        return Endpoint._name_of_a_setting(written)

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
