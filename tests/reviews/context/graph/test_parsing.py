import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.context.graph.outline import Outline
from reviews.context.graph.parser import outline_of

EXTENSIONS = ["py", "js", "ts", "tsx", "go", "java"]
WORDS = "def class function func import from export default require package * as const a B new self"
PIECES = [*WORDS.split(), "=>", ":=", *"(){}.,:;=\"'@<>\0\ud800é"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(EXTENSIONS), st.lists(st.sampled_from([*PIECES, "\n"]), max_size=40))
def test_any_text_gives_an_outline_that_can_be_stored(extension, pieces):
    outline = outline_of(f"a.{extension}", " ".join(pieces))
    assert Outline.from_json(outline.as_json()).names == outline.names
    assert b"\0" not in "".join(outline.names).encode()


@pytest.mark.parametrize("tail", ["f(\n" * 5000 + ")" * 5000, "a" + ".b()\n" * 5000, "{\n" * 5000])
def test_deep_nesting_leaves_the_rest_readable(tail):
    assert "first" in outline_of("a.js", f"function first() {{}}\n{tail}").defined


def test_no_literal_is_kept():
    source = """import x from 'https://hunter2@example.com/x';
        function f(key = 'hunter2') { 'hunter2'.trim(); g('hunter2').h(); 4242.0.toFixed() }
        class A { 'hunter2'() {} }
        function t(a: 'hunter2') { a.trim() }"""
    stored = outline_of("a.ts", source).as_json()
    assert "trim" in stored
    assert "hunter2" not in stored
    assert "4242" not in stored


def test_definitions_are_qualified_and_include_their_decorators():
    method = outline_of("A.PY", "class A:\n    @cache\n    def f(self):\n        pass\n").defined[
        "A.f"
    ]
    assert (method.start, method.line, method.end) == (2, 3, 4)
