"""A sentence-embedding model in ONNX form, from a folder or the Hugging Face cache, run here."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx2
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from agnus.config import EmbeddingSettings
from agnus.gateway.values import EmbeddingFailed, Vector

_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model.onnx"

MAX_TOKENS = 256
# Each run takes one core and its own working memory; further callers wait their turn.
RUNS_AT_ONCE = min(4, os.cpu_count() or 1)

_loading = threading.Lock()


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


class LocalModel:
    def __init__(self, files: ModelFiles) -> None:
        # ONNX Runtime reports its use to its maker, unless told otherwise before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # With one thread it runs in the caller's, and starts no pool that would spin while idle.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # errors are raised as well
        self._session = onnxruntime.InferenceSession(
            files.weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._turns = threading.Semaphore(RUNS_AT_ONCE)

    def vectors(self, texts: Sequence[str]) -> list[Vector]:
        # One at a time: on a single thread a batch is no faster, and its padding is wasted work.
        try:
            return [self._vector(text) for text in texts]
        except Exception as error:  # the libraries' errors share no narrower class
            raise EmbeddingFailed(f"The embedding model failed: {error}") from error

    def _vector(self, text: str) -> Vector:
        import numpy as np

        with self._turns:
            ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
            mask, types = np.ones_like(ids), np.zeros_like(ids)
            given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
            output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        # With a vector for each token, their sum points where their mean does.
        return list((output.sum(axis=0) if output.ndim == 2 else output).tolist())


def loaded(settings: EmbeddingSettings) -> LocalModel:
    with _loading:
        return _load(on_disk(settings))


@cache
def _load(files: ModelFiles) -> LocalModel:
    try:
        return LocalModel(files)
    except Exception as error:  # the libraries' errors share no narrower class
        raise EmbeddingFailed(
            f"Cannot load the embedding model in {files.tokenizer.parent}: {error}"
        ) from error
