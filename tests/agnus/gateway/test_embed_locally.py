import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from huggingface_hub import constants

from agnus.config import EmbeddingSettings, OperatorConfig
from agnus.gateway import Embedder, EmbeddingFailed, Gateway, local_embeddings

LEAK = "The file is never closed."


@pytest.fixture(scope="module")
def embedder():
    embedder = Gateway(OperatorConfig()).embedder
    embedder.prepare()
    return embedder


def test_a_rewording_is_closer_than_another_remark(embedder):
    leak, reworded, other = embedder.embed([LEAK, "Close the file.", "Rename this variable."])
    assert np.dot(leak, reworded) > np.dot(leak, other) + 0.3


@pytest.mark.parametrize("text", ["", " \n", "\ud800", "\0", "除以零", "word " * 100_000], ids=len)
def test_any_text_gets_a_vector_of_length_one(embedder, text):
    (vector,) = embedder.embed([text])
    assert (len(vector), math.hypot(*vector)) == (384, pytest.approx(1))


def test_a_vector_does_not_depend_on_its_batch(embedder):
    texts = ["long " * count for count in range(20, 0, -1)] + [LEAK, LEAK]
    alone = [embedder.embed([text])[0] for text in texts]
    assert np.allclose(embedder.embed(texts), alone, atol=1e-5)


def test_many_threads_get_their_own_vectors(embedder):
    texts = [f"Line {number} is wrong." for number in range(40)]
    with ThreadPoolExecutor(40) as pool:
        vectors = list(pool.map(lambda text: embedder.embed([text])[0], texts))
    assert np.allclose(vectors, embedder.embed(texts), atol=1e-5)


def test_embedding_never_downloads(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(EmbeddingFailed, match="not downloaded"):
        Embedder(EmbeddingSettings()).embed([LEAK])
    assert list(tmp_path.iterdir()) == []


def test_a_failed_download_says_what_to_check(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EmbeddingFailed, match=r"Cannot download tokenizer\.json"):
        Embedder(EmbeddingSettings()).prepare()


def test_a_folder_can_hold_the_model(embedder, tmp_path):
    files = local_embeddings.on_disk(EmbeddingSettings())
    (tmp_path / "tokenizer.json").symlink_to(files.tokenizer)
    (tmp_path / "model.onnx").symlink_to(files.weights)
    copy = Embedder(EmbeddingSettings(model=str(tmp_path)))
    assert copy.embed([LEAK]) == embedder.embed([LEAK])


@pytest.mark.parametrize(
    ("files", "reason"), [([], "must hold"), (["tokenizer.json", "model.onnx"], "Cannot load")]
)
def test_a_folder_with_no_working_model_is_named(tmp_path, files, reason):
    for name in files:
        (tmp_path / name).write_text("version 1")
    with pytest.raises(EmbeddingFailed, match=reason) as failed:
        Embedder(EmbeddingSettings(model=str(tmp_path))).prepare()
    assert str(tmp_path) in str(failed.value)


def test_the_name_is_known_without_heavy_imports():
    code = (
        "import sys, agnus.config as c, agnus.gateway as g;"
        "print(g.Gateway(c.OperatorConfig()).embedder.name,"
        "*{'numpy', 'onnxruntime', 'openai', 'huggingface_hub'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["Xenova/all-MiniLM-L6-v2"]
