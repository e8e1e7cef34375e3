"""Providers' formats, from Kingfisher's maintained rules. Nothing is ever verified online."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate

from agnus.redaction.secrets.formats import is_placeholder
from agnus.redaction.secrets.randomness import UUID
from agnus.redaction.secrets.suspect import Clue, Suspect

_LOADING = threading.Lock()
_REACH = 80  # characters of a token that may stand outside its generated part
_LONGEST = 2000
_MAX_PREFIXES = 12
_TOKEN = re.compile(r"[\w.:/+~-]*=?=?", re.ASCII)
_BOUNDARY = re.compile(r"(?<=[_./:-])[A-Za-z\d]")
_PLAIN = re.compile(rf"[\da-f]+|{UUID.pattern}|sha\d+-.*|h1:.*")
# A prefix of three or four plain letters turns up in any base64.
_DISTINCT = re.compile(r"[^/+]{1,14}[_.:~-]|[A-Za-z]{2,4}[\da-f]{32}$|https?:|hooks\.")
_PREFIXED = re.compile(r"(?:\\b)?\([A-Za-z]{2,12}_")
# These rules are about a token's shape in general, or about one that is meant to be published.
_NO_SECRET = re.compile(
    r"jwt|generic|public|client-id|posthog-project|(client|mobile)-sdk|^gcp-api"
)


def find_catalogued(text: str, generated: Iterable[Suspect]) -> Iterator[Suspect]:
    """Each token is shown to the engine alone.

    So a match is one of format, which neither a word nearby nor an allow comment can sway.
    """
    spans = dict.fromkeys(span for each in generated for span in _readings(text, each))
    if not spans:
        return
    with _LOADING:
        engine = _engine()
    for rule_id, start, token in engine.matches({span: text[slice(*span)] for span in spans}):
        rule = re.sub(r"^(betterleaks\.|veles\.secrets/)|\.\d+$", "", rule_id)
        if not (_NO_SECRET.search(rule) or is_placeholder(token)):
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


class _Engine:
    def __init__(self) -> None:
        import re2
        from kingfisher_sdk import Scanner

        self._scanner = Scanner(base64=False)
        # The engine reports these only beside an account's id. Their prefix is proof enough.
        rules = self._scanner.rules
        details = (rules.detail(each["id"]) for each in rules.metadata() if each["visible"])
        self._paired = {
            each["id"]: re2.compile(each["detection_regex"])
            for each in details
            if each["depends_on_rule"] and _PREFIXED.match(each["detection_regex"])
        }

    def matches(self, tokens: Mapping[tuple[int, int], str]) -> Iterator[tuple[str, int, str]]:
        """The rule, the start and the text of each match at the start of a token."""
        offsets = accumulate((len(token) + 2 for token in tokens.values()), initial=0)
        by_offset = dict(zip(offsets, tokens, strict=False))
        for found in self._scanner.scan("".join(f"{token}\n\n" for token in tokens.values())):
            span = by_offset.get(found.location["start_offset"])
            if span and found.visible and tokens[span].startswith(found.secret):
                yield found.rule_id, span[0], found.secret
        for (start, _), token in tokens.items():
            rules = self._paired.items() if "_" in token[:14] else ()
            yield from ((rule, start, token) for rule, form in rules if form.fullmatch(token))


# Loaded when a generated value first turns up, as most changes hold none.
_engine = cache(_Engine)
