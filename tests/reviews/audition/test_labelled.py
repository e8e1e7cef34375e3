import json

import pytest

from agnus.config import ReviewSettings
from agnus.errors import BadInput
from agnus.git.worktree import Worktree
from reviews.audition.labelled import read_cases
from tests.reviews.audition.shop import Shop

LABEL = {"file": "shop.py", "line": 7, "description": "The cut is added."}
PULL = {"repository": "Team/Shop", "pr_number": 7, "base": "a" * 40, "head": "b" * 40}


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


def read(shop, *lines):
    file = shop.path.parent / "cases.jsonl"
    texts = (each if isinstance(each, str) else json.dumps(PULL | each) for each in lines)
    file.write_text("\n".join(texts), encoding="utf-8-sig", newline="\r\n")
    return read_cases(file, Worktree(shop.path), ReviewSettings(ignore=["private/"]), 10)


def test_a_pull_request_is_compared_with_its_merge_base_less_ignored_labels(shop):
    shop.branch("discounts")
    head = shop.bring_bug()
    shop.switch("main")
    base = shop.commit({"tax.py": "rate = 1\n"})
    labels = [LABEL, LABEL | {"file": "private/deal.py"}]
    (case,) = read(shop, {"base": base, "head": head, "correct": labels}, "", " ").cases
    assert (case.base, [bug.subject for bug in case.bugs]) == (shop.root, ["The cut is added."])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{broken", "line 2: expected one JSON object"),
        ({"head": "--all", "correct": []}, "line 2: head: Expected a full commit id"),
        ({"correct": [{"file": "a"}]}, "line 2: correct.0.description"),
    ],
)
def test_a_bad_line_is_named(shop, line, cause):
    with pytest.raises(BadInput, match=cause):
        read(shop, "", line)


def test_a_line_in_another_encoding_is_named(shop):
    file = shop.path.parent / "cases.jsonl"
    file.write_text('\n{"title": "Größe"}', encoding="latin-1")
    with pytest.raises(BadInput, match="line 2: expected one JSON object, in UTF-8"):
        read_cases(file, Worktree(shop.path), ReviewSettings(), 10)


def test_cases_that_are_not_here_say_what_to_do(shop):
    book = read(shop, {"correct": []}, {"repository": "team/other", "correct": []})
    assert f"git fetch origin {'a' * 40} {'b' * 40}" in book.notes[0]
    assert "team/other, run in a clone of that" in book.notes[1]
