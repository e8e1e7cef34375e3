import json

import pytest

from agnus.redaction import Tokeniser, hide_cards
from tests.support.cards import CARD


@pytest.mark.parametrize(
    "place", ["{}", "+{}", "<{}>", "mailto:{}?x", "Ask {}.", "{}: hello", r'"a\n{}"', "{0},{0}"]
)
@pytest.mark.parametrize("address", ["author@example.com", "A.b+c@mail.example.co.uk"])
def test_an_address_is_hidden_and_comes_back(place, address):
    tokeniser, text = Tokeniser(), place.format(address)
    hidden = tokeniser.hide(text)
    assert hidden == place.format(Tokeniser().hide(address)) != text
    assert tokeniser.restore(hidden) == text


@pytest.mark.parametrize(
    "text",
    [
        "+@pytest.mark.slow",
        r"\n@app.route",
        "left-pad@1.2.3",
        "react@19.0.0-rc.beta",
        "git@example.com:team/project.git",
        "https://user@example.com/",
        "logo@2x.png",
        "x@self.weight",
    ],
)
def test_code_that_is_no_address_stays(text):
    assert Tokeniser().hide(text) == text


def test_a_reply_stays_json_and_never_gets_a_card_back():
    tokeniser = Tokeniser()
    reply = json.dumps({"evidence": tokeniser.hide(f'pay("author@example.com", {CARD})')})
    restored = json.loads(tokeniser.restore(reply))["evidence"]
    assert restored == f'pay("author@example.com", {hide_cards(CARD)})'
