"""Payment card numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agnus.redaction.digests import keyed_digest

CARD_TOKEN = re.compile(r"\[card:[0-9a-f]{8}\]")

_GAP = r"(?: ?[-\u2011\u2013] ?| {1,2}|[._\t\u00a0\u2009\u202f])"
# Not after a digit, unless that ends an escape such as `%20`.
_START = re.compile(
    rf"[2-6](?:(?<![0-9].)|(?<=%2[0-9].))(?=[0-9]{{12}}|[0-9]{{3}}{_GAP}[0-9]{{4}})"
)
# As cards are printed, the usual first: what follows sixteen digits may be the security code.
_LAYOUTS = [
    re.compile(_GAP.join(f"[0-9]{{{size}}}" for size in groups))
    for groups in (
        ["13,19"], [4, 4, 4, 4], [4, 4, 4, 4, 3], [4, 6, "4,5"], [4, 4, 4, "1,3"]
    )
]  # fmt: skip
_ISSUED = re.compile(
    r"4(\d{12}|\d{15}|\d{18})"  # Visa
    r"|(5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}"  # Mastercard, Mir
    r"|3[47]\d{13}"  # American Express
    r"|3(0[0-5]|[689]\d)\d{11}(\d\d)?"  # Diners Club
    r"|35(2[89]|[3-8]\d)\d{12}"  # JCB
    r"|(6011|64[4-9]\d|65\d\d|62\d\d)\d{12}(\d{3})?"  # Discover, UnionPay
    r"|(50(18|20|38|41|6[67]|8\d|90)|5893|60[678]\d|63(04|6[23])|67(59|6[1-3]))\d{12}"  # Maestro
)
_INSIDE_A_WORD = re.compile(r"(?:[A-Za-z]|(?<![A-Za-z\]])\.)\Z")
# An escape, or the start of a magnetic stripe's track, ends in a letter but is not a word.
_ESCAPE = re.compile(r"(?:\\[nrt]|%[0-9][A-Fa-f]|%B)\Z")
# `L` and `n` end an integer in Java and JavaScript; a spreadsheet adds `.0`.
_END = re.compile(r"(?>(?:[Lln]|\.0)?)(?![A-Za-z0-9]|\.[0-9])")
_NAME = re.compile(r"""([A-Za-z_-]+)["']? ?[:=(] ?["']?\Z""")
_OTHER_NUMBER = re.compile(r"(?i:(?:^|[_-])rng|timestamp|seed|hash|checksum|nonce|isbn|ean)$")
_PAYMENT = re.compile(r"card|pan|cc|pay|acc", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True, slots=True)
class Card:
    start: int
    end: int  # on the same line
    token: str


def find_cards(text: str) -> Iterator[Card]:
    position = 0
    while start := _START.search(text, position):
        card = _card_at(text, start.start())
        position = card.end if card else start.end()
        if card:
            yield card


def hide_cards(text: str) -> str:
    """Each card number becomes a token, the same one however its digits are grouped."""
    pieces: list[str] = []
    done = 0
    for card in find_cards(text):
        pieces += text[done : card.start], card.token
        done = card.end
    return "".join(pieces) + text[done:]


def _card_at(text: str, start: int) -> Card | None:
    before = text[max(start - 3, 0) : start]
    if _INSIDE_A_WORD.search(before) and not _ESCAPE.search(before):
        return None
    for layout in _LAYOUTS:
        if (number := layout.match(text, start)) and _END.match(text, number.end()):
            digits = "".join(filter(str.isdigit, number[0]))
            if _is_issued(digits) and not _is_another_number(text, number):
                token = f"[card:{keyed_digest('card', digits)[:8]}]"
                return Card(start=start, end=number.end(), token=token)
    return None


def _is_issued(digits: str) -> bool:
    if not _ISSUED.fullmatch(digits):
        return False
    from stdnum import luhn  # slow to import, and seldom needed

    return luhn.is_valid(digits)


def _is_another_number(text: str, number: re.Match[str]) -> bool:
    if number[0].isdigit():
        return _is_named_otherwise(text, number.start())
    # `4111.1111 1111.1111` is two fractions.
    return "." in number[0] and not number[0].replace(".", "").isdigit()


def _is_named_otherwise(text: str, start: int) -> bool:
    """One long number in ten passes the check digit. An id is no excuse: cards serve as ids."""
    name = _NAME.search(text, max(start - 40, 0), start)
    return bool(name and _OTHER_NUMBER.search(name[1]) and not _PAYMENT.search(name[1]))
