"""Whatever looks generated, with no need for a name."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from agnus.redaction.secrets.files import Syntax
from agnus.redaction.secrets.lookalikes import is_pattern, is_reference
from agnus.redaction.secrets.randomness import ENOUGH, ID, SAMPLE, UUID, chance, variety
from agnus.redaction.secrets.suspect import Suspect

_SHORTEST = 16
_RUN = re.compile(rf"[A-Za-z\d+/_-]{{{_SHORTEST},}}+(?:={{1,2}}(?![\w\"'=]\w))?", re.ASCII)
_PIECE = re.compile(r"[A-Za-z\d]+")
_PLAIN_WORDS = re.compile(r"(?>(?:[A-Z]?[a-z]{2,15}+|[A-Z]{2,15}(?![A-Za-z])|[_/-])+)")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}|v\d|\d{1,4}|[a-z]*+(?>(?:[A-Z]{1,4}[a-z]++)+)")
_LONG_WORD = re.compile(r"[A-Z]?[a-z]{4,}")
_ESCAPE = re.compile(r"\\(?:[nrt]|x[\da-f]{2}|u[\da-fA-F]{4})|%[\dA-F]{2}")
_QUOTED = re.compile(r"""(["'`])([^\s"'`\\]{12,128}+)(?=\\*\1)""")
_UNQUOTED = {
    Syntax.SETTINGS: re.compile(r"""(?<![^\s=>])([^\s"'`\\=<][^\s"'`\\]{11,127}?)(?=\s|$|</\w)"""),
    Syntax.TABLE: re.compile(r"""(?<![^\s,])([^\s"'`\\,]{12,128}+)(?![^\s,])"""),
}
_ID_LABEL = re.compile(
    r"(?:(?i:commit|compare|head|sha\d*|hash|digest|checksum|revision|\brev|\bref|blob|tree|uuid|guid|\bid|_id)"
    r"s?|Id)\W{1,6}\Z|@\Z"
)
_AS_A_VALUE = re.compile(r"""["'`=]\Z""")


class Ids(Enum):
    """Which commit ids, digests and UUIDs stay. A key can have the same shape."""

    LABELLED = auto()  # in a file: those that are called an id
    BARE = auto()  # in prose: also those that are not quoted or assigned
    ALL = auto()


def find_generated(text: str, syntax: Syntax, ids: Ids) -> Iterator[Suspect]:
    for run in _RUN.finditer(text):
        start = run.start()
        if escape := _ESCAPE.match(text, max(start - 1, 0)):
            start = max(escape.end(), start)
        value = text[start : run.end()]
        for first, last in _stretches(value) if len(value) > SAMPLE else _short_stretches(value):
            if not _is_spared_id(text, start + first, start + last, ids):
                yield Suspect(start=start + first, end=start + last)
    spans = [each.span(2) for each in _QUOTED.finditer(text)]
    if syntax in _UNQUOTED:
        spans += [each.span(1) for each in _UNQUOTED[syntax].finditer(text)]
    for start, end in spans:
        if _is_a_password(text[start:end]):
            yield Suspect(start=start, end=end)


def _stretches(run: str) -> tuple[tuple[int, int], ...]:
    """The generated parts of a run, without the words around them: a URL stays readable."""
    if _PLAIN_WORDS.fullmatch(run) and len(run) > 3 * len(re.findall(r"[A-Z]", run)) > 0:
        return ()
    if uuids := tuple(each.span() for each in UUID.finditer(run)):
        rest = UUID.sub("_" * 36, run)
        return (*(span for span in uuids if chance(run[slice(*span)]) > 0), *_stretches(rest))
    pieces = list(_PIECE.finditer(run))
    telling = [at for at, piece in enumerate(pieces) if not _is_word(piece[0])]
    found = []
    for group in _groups(pieces, telling):
        start, end = group[0].start(), group[-1].end()
        # Base64 splits at its own symbols, so a scrap at either end belongs to it.
        start = 0 if start <= 3 and run[max(start - 1, 0)] in "+/-" and len(group) > 1 else start
        end = len(run) if len(run.rstrip("=")) - end <= 3 else end
        longest = max(len(piece[0]) for piece in group)
        evidence = sum(chance(piece[0]) for piece in group[:SAMPLE]) - (len(group[:SAMPLE]) - 1)
        if end - start >= _SHORTEST and longest >= 9 and evidence >= ENOUGH + (longest < 14) * 4:
            found.append((start, end))
    return tuple(found)


_short_stretches = lru_cache(maxsize=8192)(_stretches)


def _is_word(piece: str) -> bool:
    return len(piece) <= SAMPLE and bool(_WORD.fullmatch(piece)) and chance(piece) <= 0


def _groups(pieces: list[re.Match[str]], telling: list[int]) -> Iterator[list[re.Match[str]]]:
    """Pieces that are no words, joined across the short words that chance makes."""
    first = 0
    for nth, at in enumerate(telling):
        following = telling[nth + 1] if nth + 1 < len(telling) else None
        if following is None or pieces[following].start() - pieces[at].end() > 6:
            yield pieces[telling[first] : at + 1]
            first = nth + 1


def _is_spared_id(text: str, start: int, end: int, ids: Ids) -> bool:
    if not ID.fullmatch(text, start, end):
        return False
    before = text[max(start - 20, 0) : start]
    is_bare = ids is Ids.BARE and not _AS_A_VALUE.search(before)
    return ids is Ids.ALL or is_bare or bool(_ID_LABEL.search(before))


@lru_cache(maxsize=8192)
def _is_a_password(value: str) -> bool:
    """Too short for a run, or broken up by symbols."""
    if chance(value) < max(2 * ENOUGH, 0.4 * len(value)) or not value.isascii():
        return False
    letters = [each for each in value if each.isalpha()]
    is_mixed = sum(map(str.isupper, letters)) >= 2 and sum(map(str.islower, letters)) >= 2
    is_varied = len(set(value[:20])) >= 0.7 * len(value[:20]) and variety(value) >= 3
    is_dense = sum(map(str.isalnum, value)) >= 0.5 * len(value)
    is_code = (
        is_pattern(value)
        or is_reference(value)
        or re.match(r"\w{3,}=\w|.*</\w+>|[,;:)\]].*[(,:]$", value)
    )
    is_words = sum(map(len, _LONG_WORD.findall(value))) > 0.6 * len(value)
    return is_mixed and is_varied and is_dense and not (is_code or is_words)
