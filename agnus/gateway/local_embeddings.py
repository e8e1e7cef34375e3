"""A sentence-embedding model in ONNX form, run in this process."""

import os
import threading
from collections.abc import Sequence
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from agnus.config import EmbeddingSettings
from agnus.gateway.model_files import ModelFiles, on_disk
from agnus.gateway.values import EmbeddingFailed, Vector

MAX_TOKENS = 256
# Each run takes one core and its own working memory; further callers wait their turn.
RUNS_AT_ONCE = min(4, os.cpu_count() or 1)

_loading = threading.Lock()


class LocalModel:
    def __init__(self, files: ModelFiles) -> None:
        # ONNX Runtime reports its use to its maker, unless told otherwise before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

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
