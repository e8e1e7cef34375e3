"""The bodies of private keys. Quotes and line breaks stay, so the code around them parses."""

import re
from collections.abc import Iterator

from agnus.redaction.secrets.randomness import chance, is_random, variety
from agnus.redaction.secrets.suspect import Clue, Suspect

_MARKER = re.compile(r"(?:BEGIN|(END)) [A-Z\d ]{0,20}PRIVATE KEY|PuTTY-User-Key-File")
_RUN = re.compile(r"\\+[nrt]|((?>(?:[A-Za-z\d+/=]|\\/)+))")
_MAX_GAP = 300  # characters between two runs of one key; an encrypted key's headers fit
BASE64_LINE = re.compile(
    r"""^[ \t#>*+-]*+(?:b?["'`])?([A-Za-z\d+/=]{2,}+)(?>(?:\\[nr])*)["'`,;+\\) \t\r]*+$""",
    re.MULTILINE,
)
_FOOTER = re.compile(r"[^\n]*\n[^\n]{0,80}END [A-Z\d ]{0,20}PRIVATE KEY")


def find_private_keys(text: str) -> Iterator[Suspect]:
    markers = list(_MARKER.finditer(text)) if "PRIVATE KEY" in text or "PuTTY" in text else []
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if not marker[1]:
            yield from _body(text, marker, following)
    yield from _headless_bodies(text)


def _body(text: str, header: re.Match[str], following: re.Match[str] | None) -> Iterator[Suspect]:
    spans: list[tuple[int, int]] = []
    tail: list[tuple[int, int]] = []
    reached = header.end()
    for run in _RUN.finditer(text, reached, following.start() if following else len(text)):
        if run.start() - reached > _MAX_GAP:
            break
        value = run[1] or ""
        if len(value) >= 40 or is_random(value):
            spans.append(run.span())
            reached, tail = run.end(), []
        elif len(value) > 1:
            tail.append(run.span())
    else:
        # The last line is short, and PGP adds a checksum. More words than that are code.
        if following and following[1] and len(tail) <= 2 and spans:
            spans += tail
    body = "".join(text[start:end] for start, end in spans)
    # Documentation cuts a key short. No whole RSA key is.
    shortest = 200 if "RSA" in header[0] and following and following[1] else 40
    clue = Clue.PRIVATE_KEY if len(body) >= shortest and variety(body) >= 3 else Clue.LOOKS
    for start, end in spans:
        yield Suspect(start=start, end=end, clue=clue, block_start=header.start())


def _headless_bodies(text: str) -> Iterator[Suspect]:
    """A hunk can show the middle of a key, which is just lines of base64."""
    full_line_end = -2
    for line in BASE64_LINE.finditer(text):
        value = line[1]
        is_full = len(value) >= 60 and value not in (value.lower(), value.upper())
        is_full = is_full and chance(value) > 0
        is_last = line.start() == full_line_end + 1 and (variety(value) > 1 or "=" in value)
        if is_full or is_last or (len(value) % 4 == 0 and _FOOTER.match(text, line.end())):
            yield Suspect(start=line.start(1), end=line.end(1))
        if is_full:
            full_line_end = line.end()
