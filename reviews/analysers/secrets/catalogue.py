"""Providers' formats, from Kingfisher's maintained rules. Nothing is ever verified online."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from reviews.analysers.secrets.formats import is_placeholder
from reviews.analysers.secrets.randomness import UUID
from reviews.analysers.secrets.suspect import Clue, Suspect

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LOADING = threading.Lock()
_REACH = 80  # characters of a token that may stand outside its generated part
_LONGEST = 2000
_MAX_PREFIXES = 12
_TOKEN = re.compile(r"[\w.:/+~-]*=?=?", re.ASCII)
_BOUNDARY = re.compile(r"(?<=[_./:-])[A-Za-z\d]")
_PLAIN = re.compile(rf"[\da-f]+|{UUID.pattern}|sha\d+-.*|h1:.*")
# A prefix of three or four plain letters turns up in any base64.
_DISTINCT = re.compile(r"[^/+]{1,14}[_.:~-]|[A-Za-z]{2,4}[\da-f]{32}$|https?:|hooks\.")
# These rules are about a token's shape in general, or about one that is meant to be published.
_NO_SECRET = re.compile(
    r"jwt|generic|public|client-id|project-api-key|(client|mobile)-sdk|^gcp-api"
)


def find_catalogued(text: str, generated: Iterable[Suspect]) -> Iterator[Suspect]:
    """Each token is shown to the engine alone.

    So a match is one of format, which neither a word nearby nor an allow comment can sway.
    """
    spans = dict.fromkeys(span for each in generated for span in _readings(text, each))
    if not spans:
        return
    starts, offset = {}, 0
    for start, end in spans:
        starts[offset] = start
        offset += end - start + 2
    with _LOADING:
        scanner = _scanner()
    for found in scanner.scan("".join(f"{text[start:end]}\n\n" for start, end in spans)):
        rule = re.sub(r"^(betterleaks\.|veles\.secrets/)|\.\d+$", "", found.rule_id)
        offset = found.location["start_offset"]
        if offset not in starts or not found.visible or _NO_SECRET.search(rule):
            continue
        start = starts[offset]
        if text.startswith(token := found.secret, start) and not is_placeholder(token):
            clue = Clue.FORMAT if _DISTINCT.match(token) else Clue.HINT
            yield Suspect(start=start, end=start + len(token), clue=clue, kind=rule)


def _readings(text: str, suspect: Suspect) -> Iterator[tuple[int, int]]:
    """Where a token around this stretch could start and end."""
    if suspect.end - suspect.start > _LONGEST:
        return
    before = _TOKEN.match(text[max(suspect.start - _REACH, 0) : suspect.start][::-1])
    after = _TOKEN.match(text, suspect.start, suspect.end + _REACH)
    assert before
    assert after
    first, last = suspect.start - len(before[0].rstrip("=")), after.end()
    if last - first < 20 or _PLAIN.fullmatch(text, first, last):
        return
    inner = _BOUNDARY.finditer(text, first, min(suspect.start + 16, last))
    for start in [first, *[each.start() for each in inner][-_MAX_PREFIXES:]]:
        for end in {last, min(suspect.end, last)}:
            if end - start >= 20 and not _PLAIN.fullmatch(text, start, end):
                yield start, end


@cache
def _scanner() -> "Scanner":
    """Loaded when a generated value first turns up, as most changes hold none."""
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)
