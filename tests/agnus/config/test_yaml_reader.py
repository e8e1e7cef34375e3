from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from agnus.config import ReviewSettings, read_yaml
from agnus.errors import BadInput


class Anything(BaseModel):
    data: dict[str, object] = {}


def read(text, **options):
    return read_yaml(text, Anything, name="rule.md", **options).data


def test_lines_count_from_where_the_text_starts():
    with pytest.raises(BadInput, match=r"rule\.md, line 6: dta"):
        read("\ndta: {}", first_line=5)


def test_free_keys_keep_their_spelling():
    assert read("DATA: {My-Key: 2.10}") == {"My-Key": "2.10"}


def test_own_keys_win_over_merged_ones():
    assert read("data: {a: &a {x: 1, y: 1}, b: {y: 2, <<: *a}}")["b"] == {"x": "1", "y": "2"}


def multiplying(shape):
    levels = (f"  k{n + 1}: &k{n + 1} " + shape % ", ".join([f"*k{n}"] * 9) for n in range(9))
    return "data:\n  k0: &k0 {a: b}\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("#" * 100_001, "100,000 characters", id="size"),
        pytest.param("[" * 50_000, "20 levels", id="nesting"),
        pytest.param("data: &a {b: *a}", "20 levels", id="loop"),
        pytest.param("data: &a {<<: *a}", "20 levels", id="merge loop"),
        pytest.param(multiplying("[%s]"), "aliases", id="aliases"),
        pytest.param(multiplying("{<<: [%s]}"), "aliases", id="merges"),
        pytest.param("data: !!python/name:builtins.len", "Tags are not read", id="tag"),
        pytest.param(r'data: "\UFFFFFFFF"', "Not valid YAML", id="escape"),
        pytest.param(r'data: "\0"', "NUL", id="nul"),
        pytest.param(r'"\ud800": [', "half a character", id="surrogate"),
    ],
)
def test_input_past_a_limit_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


PIECES = ["ignore", "ruff", "max_comments", ": ", "\n", "  ", "- ", "<<", "&a ", "*a", "? ", "---"]
PIECES += ["!!null ", "!!map ", "!!merge ", r'"\ud800"', *"[]{},'\"\\!|>#%1~"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_settings_or_bad_input(text):
    with suppress(BadInput):
        assert isinstance(read_yaml(text, ReviewSettings, name="a.yml"), ReviewSettings)
