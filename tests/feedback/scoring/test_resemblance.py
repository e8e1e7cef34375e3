from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from agnus.config import OperatorConfig
from agnus.gateway import Gateway
from feedback.scoring.resemblance import Precedent, rejections_like

DOCSTRINGS = ["Add a docstring to this function.", "This function is missing a docstring."]
NAMED = ["Add a docstring to `parse_config`.", "`load_user` is missing a docstring."]
AGAIN = "Please document this function with a docstring."


@pytest.fixture(scope="module")
def embedder():
    embedder = Gateway(OperatorConfig()).embedder
    embedder.prepare()
    return embedder


@pytest.fixture
def precedents(embedder):
    def precedents(text, earlier, accepted=False, weight=1):
        new, *vectors = embedder.embed([text, *earlier])
        return [
            Precedent(id=uuid4(), text=old, cosine=cosine, accepted=accepted, weight=weight)
            for old, cosine in zip(earlier, np.dot(vectors, new), strict=True)
        ]

    return precedents


@pytest.fixture
def blamed(embedder, precedents):
    def blamed(text, rejected, accepted=(), weight=1, limit=2):
        judged = precedents(text, rejected, weight=weight)
        judged += precedents(text, accepted, accepted=True) if accepted else []
        found = rejections_like(text, judged, limit=limit, model=embedder.name)
        return [each.text for each in found]

    return blamed


@pytest.mark.parametrize(
    ("text", "rejected"),
    [
        (AGAIN, DOCSTRINGS),
        ("Public functions should have docstrings.", DOCSTRINGS),
        ("Please document `send_invoice` with a docstring.", NAMED),
        ("send_invoice() has no docstring.", NAMED),
        (
            "Replace the magic number 30 with a named constant.",
            ["Avoid the magic number 86400; use a constant.", "Extract this magic number."],
        ),
        (
            "Prefer the logging module over print calls.",
            ["Use logging instead of print.", "Replace this print statement with a logger call."],
        ),
    ],
)
def test_a_rewording_of_a_remark_dismissed_twice_is_suppressed(blamed, text, rejected):
    assert blamed(text, [*rejected, "This lock is never released."]) == rejected


@pytest.mark.parametrize(
    ("text", "rejected"),
    [
        ("This function divides by zero when the list is empty.", DOCSTRINGS),
        ("This function is missing a test.", DOCSTRINGS),
        ("`load_user` crashes when the user is missing.", [NAMED[1], NAMED[1]]),
        (
            "This circular import fails at start-up.",
            ["Unused import.", "Remove the unused import."],
        ),
    ],
)
def test_another_problem_is_not_suppressed(blamed, text, rejected):
    assert blamed(text, rejected) == []


def test_rejections_must_add_up_to_the_limit(blamed):
    assert blamed(AGAIN, DOCSTRINGS[:1]) == []
    assert blamed(AGAIN, DOCSTRINGS, limit=3) == []
    assert blamed(AGAIN, DOCSTRINGS * 3, weight=0.25) == []
    assert blamed(AGAIN, DOCSTRINGS * 4, weight=0.25) == DOCSTRINGS * 4


def test_only_a_close_accepted_comment_protects_a_finding(blamed):
    assert blamed(AGAIN, DOCSTRINGS, accepted=["A docstring is needed here."]) == []
    assert blamed(AGAIN, DOCSTRINGS, accepted=["This lock is never released."]) == DOCSTRINGS


def test_with_an_unmeasured_model_the_words_decide(precedents):
    crowded = [replace(each, cosine=0.99) for each in precedents(AGAIN, DOCSTRINGS)]
    assert rejections_like(AGAIN, crowded, model="intfloat/e5-small-v2") == crowded
    assert rejections_like("The docstring lies about errors.", crowded, model="e5") == []
