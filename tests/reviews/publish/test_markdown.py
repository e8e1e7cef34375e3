import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviews.publish.markdown import code_span, fenced, one_line, prose

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HARMLESS = {"paragraph", "inline", "text", "softbreak", "code_inline", "fence", "strong"}
HARMLESS |= {"bullet_list", "ordered_list", "list_item"}

UNTRUSTED = [
    "@maintainer",
    "&#64;maintainer",
    "<!-- agnus:summary -->",
    "`<!-- agnus:summary -->`",
    "<img src=a.png>",
    "![a](a.png)",
    "[[a.png]]",
    "[docs](http://example.invalid)",
    "[a]: http://example.invalid",
    "http://example.invalid/`<b>`",
    "www.example.invalid\\<b>",
    "/close",
    "```suggestion\n",
    "# Title",
    "Title\n===",
    "a | b\n-|-",
    "$a$",
    "#1",
]
PIECES = [*UNTRUSTED, *"`\\\n\r \t*_-+>:|~!@<[]()&a\0\u2028", "``", "```", "~~~", "**", "1. ", "- "]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
seeded = settings(derandomize=True, max_examples=400, deadline=None)


def tokens(markdown):
    return [part for token in MARKDOWN.parse(markdown) for part in [token, *(token.children or [])]]


def assert_inert(comment):
    assert "<!--" not in comment
    assert not re.search(r"(?m)^\s*/\w", comment)
    for token in tokens(comment):
        assert re.sub("_(open|close)$", "", token.type) in HARMLESS
        assert "suggestion" not in token.info
        assert token.type != "text" or not re.search(r"@\w|://|www\.|\[\[", token.content)


@seeded
@given(texts, st.sampled_from(["", "**Error** "]))
def test_prose_is_inert_and_leaves_nothing_open(text, lead):
    comment = f"{lead}{prose(text)}\n\nThe end."
    assert_inert(comment)
    assert MARKDOWN.render(comment).endswith("<p>The end.</p>\n")


@seeded
@given(texts)
def test_one_line_stays_in_its_list_item(text):
    comment = f"- {one_line(text)}\n- next"
    assert_inert(comment)
    assert [token.type for token in tokens(comment)].count("list_item_open") == 2


@seeded
@given(texts)
def test_a_code_span_is_one_span(text):
    assert [token.type for token in tokens(code_span(text))][2:-1] == ["code_inline"]
    assert "<!--" not in code_span(text)


@seeded
@given(texts.map(lambda text: re.sub("[\r\0]", "", text) + "\n"))
def test_fenced_code_is_exact(code):
    (block,) = MARKDOWN.parse(fenced(code, "suggestion"))
    assert (block.info, block.content) == ("suggestion", code)


@pytest.mark.parametrize(
    "text",
    [
        "Check user_id first, as `items[0]` may be `None` (it's optional).",
        "**Bug:** use ``a`b`` or `@cache` & retry.",
        "Two ways:\n\n1. Lock it.\n2. Retry.\n\n- Or neither.",
        "3.5 is too high.",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert prose(text) == text


@pytest.mark.parametrize("text", ["__init__(*args, **kwargs)", "List<int> a[0] &lt; \\n", "`a"])
def test_code_outside_backticks_reads_as_written(text):
    assert "".join(token.content for token in tokens(prose(text))[2:]) == text


def test_an_unclosed_code_block_keeps_its_code():
    block = MARKDOWN.parse(prose("Try:\n```python\nif a < b:\n    f(*a)"))[-1]
    assert (block.info, block.content) == ("python", "if a < b:\n    f(*a)\n")


def test_gitea_renders_no_link_image_or_heading(gitea):
    repository = gitea.create_repository()

    def rendered(text):
        body = {"Text": text, "Mode": "comment", "Context": repository.name}
        return gitea.request("POST", "/markdown", json=body).text

    texts = [*UNTRUSTED, "@" + gitea.maintainer.name]
    assert {"a", "img", "h1"} <= set(re.findall(r"<(\w+)", "".join(map(rendered, texts))))
    safe = rendered("\n\n".join([*map(prose, texts), *map(one_line, texts)]))
    assert set(re.findall(r"<(\w+)", safe)) <= {"p", "br", "code", "pre", "div"}
