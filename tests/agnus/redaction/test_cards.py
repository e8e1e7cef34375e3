import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.diffs import change_from_diff, format_diff, parse_diff
from agnus.redaction import CARD_TOKEN, hide_cards, tags_in
from agnus.redaction.secrets import holds_mask, mask_secrets
from reviews.analysers.secrets.scan import scan_secrets
from tests.support.cards import CARD, card_number, grouped
from tests.support.repository import diff_between

TOKEN = hide_cards(CARD)


@pytest.mark.parametrize(
    "number",
    [
        *(card_number(prefix) for prefix in ("4", "55", "2221", "3530", "6011", "62", "6759")),
        card_number("4", 13),
        card_number("36", 14),
        grouped(card_number("37", 15), sizes=(4, 6, 5)),
        grouped(card_number("6212", 19), sizes=(4, 4, 4, 4, 3)),
    ],
)
def test_each_issuers_number_becomes_a_token(number):
    assert CARD_TOKEN.fullmatch(hide_cards(number))


@pytest.mark.parametrize("gap", [" ", "-", " - ", "_", ".", "\xa0"])
def test_grouping_does_not_change_the_token(gap):
    assert hide_cards(grouped(CARD, gap)) == TOKEN != hide_cards(card_number("55"))


@pytest.mark.parametrize(
    "place",
    [
        "'{}'",
        "a,{},12/30",
        "{} 123",
        "2024 {}",
        r"\n{}",
        "a%20{}",
        "{}L",
        "{}.0",
        "card_id={}",
        "user_id = {}",
        '"userId": {}',
        "is {}.",
        "卡号{}",
    ],
)
@pytest.mark.parametrize("number", [CARD, grouped(CARD)])
def test_a_card_is_found_wherever_it_stands(place, number):
    assert hide_cards(place.format(number)) == place.format(TOKEN)


@pytest.mark.parametrize(
    "text",
    [
        CARD[:-1] + "2",
        card_number("1700", 13),
        card_number("1700", 16),
        card_number("20240131", 14),
        card_number("55", 15),
        f"0.{CARD}",
        f"{CARD}.25",
        f"9f{CARD}ab",
        f"{CARD}0000",
        f"{CARD[:8]}-{CARD[8:12]}-{CARD[12:]}-8abc-0123456789ab",
        f"{CARD[:4]}.{CARD[4:8]} {CARD[8:12]}.{CARD[12:]}",
        f"default_rng({CARD})",
        grouped(CARD, "\n"),
    ],
)
def test_other_numbers_stay(text):
    assert (hide_cards(text), tags_in(text)) == (text, frozenset())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([CARD, grouped(CARD), "4111", "id=", "%20", *" -.\n0aL]"])))
def test_hiding_is_idempotent_and_moves_no_line(pieces):
    text = "".join(pieces)
    hidden = hide_cards(text)
    assert (hide_cards(hidden), hidden.count("\n")) == (hidden, text.count("\n"))


def test_the_token_depends_on_the_secret_key_which_is_never_created(tmp_path):
    def token(**env):
        code = f"from agnus.redaction import hide_cards; print(hide_cards('{CARD}'))"
        env = {**os.environ, "SECRET_KEY": "", "AGNUS_HOME": str(tmp_path), **env}
        return subprocess.check_output([sys.executable, "-c", code], env=env)

    without_a_key = token()
    assert not list(tmp_path.iterdir())
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets" / "SECRET_KEY").write_text("one")
    assert token() == token(SECRET_KEY="one") != without_a_key


@pytest.mark.parametrize("line", ["pay({})", 'password = "{}"', "DB_PASSWORD={}"])
def test_the_secret_mask_hides_a_whole_card_and_keeps_its_tag(line):
    masked = mask_secrets(mask_secrets(line.format(grouped(CARD))))
    assert (masked, tags_in(masked), holds_mask(masked)) == (line.format(TOKEN), {"pci"}, True)
    assert not holds_mask(line)


def test_a_scanned_change_holds_no_card():
    diff = parse_diff(diff_between({}, {"pay.py": f"a = 1\nb = '{CARD}'\n"}))
    change = scan_secrets(change_from_diff(diff)).change
    assert change.after.read("pay.py") == f"a = 1\nb = '{TOKEN}'\n"
    assert CARD not in format_diff(change.diff)
