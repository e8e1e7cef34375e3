"""Where a local embedding model's files are: in a folder, or in the Hugging Face cache."""

from dataclasses import dataclass
from pathlib import Path

import httpx2
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from agnus.config import EmbeddingSettings
from agnus.gateway.values import EmbeddingFailed

_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"


@dataclass(frozen=True, kw_only=True)
class ModelFiles:
    tokenizer: Path
    weights: Path


def on_disk(settings: EmbeddingSettings) -> ModelFiles:
    """Never uses the network."""
    if folder := settings.folder:
        return _in_folder(folder)
    tokenizer, weights = (_cached(settings.model, name) for name in (_TOKENIZER, _WEIGHTS))
    if not (tokenizer and weights):
        raise EmbeddingFailed(f"The embedding model {settings.model} is not downloaded yet.")
    return ModelFiles(tokenizer=tokenizer, weights=weights)


def download(settings: EmbeddingSettings) -> None:
    """Fetches only what is missing, so the model behind stored vectors is never updated."""
    if settings.folder:
        return
    for name in (_TOKENIZER, _WEIGHTS):
        try:
            if not _cached(settings.model, name):
                hf_hub_download(settings.model, name)
        except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
            raise EmbeddingFailed(
                f"Cannot download {name} of {settings.model} from Hugging Face "
                f"({type(error).__name__}). Check the name, the connection and that the cache "
                "(HF_HOME) is writable, or set AGNUS_EMBEDDING_MODEL to a folder."
            ) from error


def _cached(model: str, name: str) -> Path | None:
    try:
        found = try_to_load_from_cache(model, name)
    except (OSError, ValueError) as error:
        raise EmbeddingFailed(f"Cannot look for {model} in the model cache: {error}") from error
    return Path(found) if isinstance(found, str) else None


def _in_folder(folder: Path) -> ModelFiles:
    try:
        weights = [path for path in (folder / _WEIGHTS, folder / "model.onnx") if path.is_file()]
        if weights and (folder / _TOKENIZER).is_file():
            return ModelFiles(tokenizer=folder / _TOKENIZER, weights=weights[0])
    except OSError as error:
        raise EmbeddingFailed(f"Cannot read {folder}: {error.strerror}.") from error
    raise EmbeddingFailed(f"{folder} must hold {_TOKENIZER}, and model.onnx or {_WEIGHTS}.")
