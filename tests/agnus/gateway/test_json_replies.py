import pytest

from agnus.gateway import UnusableReply
from agnus.gateway.json_replies import object_with

ANSWER = '{"refuted": false}'
DRAFT = '{"refuted": true}'


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{DRAFT}</think>{ANSWER}",
        f"{DRAFT}</think>```json\n{ANSWER}\n```",
        f"First {DRAFT}, " + '{"a": {"b": 1}} ' * 150 + f"but in the end {ANSWER}",
        f'{ANSWER} The code has {{"a": b}} in it.',
    ],
)
def test_the_last_answer_counts(text):
    assert object_with(text, "refuted") == {"refuted": False}


@pytest.mark.parametrize(
    "text", [f"<think>Maybe {DRAFT}, but", f'Maybe {DRAFT}. No: {{"refuted": fal', f'{DRAFT} {{"re']
)
def test_a_draft_is_not_the_answer_of_a_reply_that_was_cut_off(text):
    with pytest.raises(UnusableReply):
        object_with(text, "refuted")


def test_an_answer_may_quote_the_end_of_reasoning():
    assert object_with('{"reason": "It strips </think>."}', "reason")["reason"].endswith(">.")


def test_what_cannot_be_stored_is_replaced():
    text = r'{"a": ["\u0000", "\ud800", NaN, 1e999, 99999999999999999999, 1, true]}'
    assert object_with(text, "a") == {"a": ["\ufffd", "\ufffd", None, None, None, 1, True]}


def test_nesting_past_the_limit_is_unusable():
    with pytest.raises(UnusableReply, match="nested"):
        object_with('{"a":' + "[" * 30 + "]" * 30 + "}", "a")
