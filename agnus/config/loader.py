"""Reading the file that AGNUS_CONFIG names, and laying the environment over it."""

from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from agnus.config.endpoints import EmbeddingSettings, Endpoint
from agnus.config.operator import OperatorConfig
from agnus.config.review import ReviewSettings
from agnus.config.yaml import MAX_CHARACTERS, explain, read_yaml
from agnus.environment import setting
from agnus.errors import BadInput

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-5.4-mini"

_ENDPOINT_SETTINGS = {
    "base_url": "OPENAI_BASE_URL",
    "model": "AGNUS_MODEL",
    "timeout": "AGNUS_MODEL_TIMEOUT",
    "context_window": "AGNUS_CONTEXT_WINDOW",
    "reasoning_effort": "AGNUS_REASONING_EFFORT",
    "max_concurrent": "AGNUS_MODEL_CONCURRENCY",
}


def load_operator_config(path: str | None = None) -> OperatorConfig:
    """`path` is read in place of the file that AGNUS_CONFIG names."""
    if path:
        config = _from_file(path, called=path)
    elif path := setting("AGNUS_CONFIG"):
        config = _from_file(path, called=f"{path}, named by AGNUS_CONFIG")
    else:
        config = OperatorConfig()
    config = config.model_copy(
        update={
            "endpoints": config.endpoints or _endpoints_from_environment(),
            "embeddings": _with_embedding_model(config.embeddings),
            "defaults": _with_threshold(config.defaults),
        }
    )
    config.require_prices()
    return config


def _from_file(path: str, *, called: str) -> OperatorConfig:
    return _parsed(file_text(path, called=called), path)


@lru_cache(maxsize=1)  # every job reads the file, which seldom changes
def _parsed(text: str, path: str) -> OperatorConfig:
    return read_yaml(text, OperatorConfig, name=path)


def file_text(path: str, *, called: str) -> str:
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {called}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"Cannot read {called}: it must be saved as UTF-8.") from error


def _with_threshold(defaults: ReviewSettings) -> ReviewSettings:
    if (written := setting("PRECISION_THRESHOLD")) is None:
        return defaults
    try:
        return ReviewSettings.model_validate(dict(defaults, precision_threshold=written))
    except ValidationError:
        problem = f"PRECISION_THRESHOLD must be a number from 0 to 1, such as 0.7, not {written!r}."
        raise BadInput(problem) from None


def _with_embedding_model(embeddings: EmbeddingSettings) -> EmbeddingSettings:
    if (written := setting("AGNUS_EMBEDDING_MODEL")) is None:
        return embeddings
    change = {"enabled": False} if written.lower() == "off" else {"model": written}
    try:
        return EmbeddingSettings.model_validate({**dict(embeddings), **change})
    except ValidationError as error:
        raise BadInput(f"AGNUS_EMBEDDING_MODEL: {explain(error.errors()[0])}") from None


def _endpoints_from_environment() -> tuple[Endpoint, ...]:
    given = {key: value for key, name in _ENDPOINT_SETTINGS.items() if (value := setting(name))}
    if setting("OPENAI_API_KEY"):
        given["api_key_env"] = "OPENAI_API_KEY"
    elif "base_url" not in given:
        if "model" in given:
            raise BadInput(
                "AGNUS_MODEL is set, but not where it is served. Set OPENAI_API_KEY for OpenAI, "
                "or OPENAI_BASE_URL for another server."
            )
        return ()
    if "model" not in given and given.get("base_url", OPENAI_URL).rstrip("/") != OPENAI_URL:
        raise BadInput("OPENAI_BASE_URL is set, but AGNUS_MODEL is not. Set it to a model's name.")
    openai = {"name": "default", "base_url": OPENAI_URL, "model": OPENAI_MODEL}
    try:
        return (Endpoint.model_validate(openai | given),)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"{_ENDPOINT_SETTINGS[str(first['loc'][0])]}: {explain(first)}") from None
