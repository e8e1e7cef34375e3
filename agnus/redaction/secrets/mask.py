"""Masking text that may be a diff, or only part of one, as corrections are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from agnus.diffs import Tree
from agnus.redaction import CARD_TOKEN, find_cards
from agnus.redaction.secrets.assignments import find_assigned
from agnus.redaction.secrets.connections import find_in_connections
from agnus.redaction.secrets.credential_files import find_values
from agnus.redaction.secrets.files import is_credential_file, syntax_of
from agnus.redaction.secrets.formats import find_tokens
from agnus.redaction.secrets.literals import Ids, find_generated
from agnus.redaction.secrets.lookalikes import is_ordinary
from agnus.redaction.secrets.paths import mask_path
from agnus.redaction.secrets.private_keys import find_private_keys
from agnus.redaction.secrets.randomness import is_random
from agnus.redaction.secrets.suspect import Clue, Suspect

# The masker. It needs no certainty, replaces values whole, and moves no line.
MASK = "[secret]"
_SHORTEST, _LONGEST = 6, 512  # the values that are looked for in other places
FILES_KEPT_MASKED = 32
_FEW = 50  # up to here, a search for each value beats one pass for all


def find_suspects(text: str, path: str = "", ids: Ids | None = None) -> list[Suspect]:
    """The surest kinds come first. They may overlap."""
    syntax = syntax_of(path)
    return [
        *find_private_keys(text),
        *find_tokens(text),
        *find_in_connections(text),
        *find_assigned(text, syntax),
        *(find_values(text, path) if is_credential_file(path) else ()),
        *find_generated(text, syntax, ids or (Ids.LABELLED if path else Ids.BARE)),
    ]


def mask_secrets(text: str, path: str = "") -> str:
    """For code, and for what people and models write. `path` is the file that it comes from."""
    return _masked(text, find_suspects(text, path))


def mask_message(text: str) -> str:
    """For logs and errors, where commit ids and UUIDs stay unless they are called a secret."""
    return _masked(text, find_suspects(text, ids=Ids.ALL))


def _masked(text: str, suspects: Sequence[Suspect]) -> str:
    return Masker(telling_values(text, suspects)).cover(text, suspects)


def holds_mask(text: str) -> bool:
    """Whether something was taken out, so that the text cannot be used as code."""
    return MASK in text or bool(CARD_TOKEN.search(text))


def telling_values(text: str, suspects: Iterable[Suspect]) -> set[str]:
    """Those that only their place gave away, and that must not show in another."""
    found = ((each.clue, text[each.start : each.end]) for each in suspects)
    # A password such as `postgres` is an ordinary word elsewhere.
    return {
        value
        for clue, value in found
        if clue is not Clue.LOOKS
        and not is_ordinary(value)
        and (clue in (Clue.PASSWORD, Clue.URL) or is_random(value, length=10))
    }


class Masker:
    """Masks whatever looks like a secret or a card, and the given values wherever they stand."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = {value for value in values if _SHORTEST <= len(value) <= _LONGEST}
        self._lengths: dict[str, set[int]] = {}
        for value in self._values:
            self._lengths.setdefault(value[:_SHORTEST], set()).add(len(value))

    def mask(self, text: str, path: str = "") -> str:
        return self.cover(text, find_suspects(text, path))

    def cover(self, text: str, suspects: Iterable[Suspect]) -> str:
        spans = [*((each.start, each.end) for each in suspects), *self._known_spans(text)]
        covers = [(card.start, card.end, card.token) for card in find_cards(text)]
        if "[card:" in text:  # masking twice must keep the token, which carries the data tag
            covers += [(*token.span(), token[0]) for token in CARD_TOKEN.finditer(text)]
        covers += [(start, end, MASK) for start, end in spans]
        pieces: list[str] = []
        done = 0
        # Of two that start together the longer wins, and of two that are equal, the card.
        for start, end, mask in sorted(covers, key=lambda cover: (cover[0], -cover[1])):
            # A card inside a longer secret still shows, or the text would lose its data tag.
            if start >= done or (mask != MASK and not pieces[-1].startswith("[card:")):
                pieces += text[done:start], mask
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def _known_spans(self, text: str) -> Iterator[tuple[int, int]]:
        lengths = self._lengths
        starts: Iterable[int] = range(len(text))
        if len(lengths) <= _FEW:
            present = (re.escape(prefix) for prefix in lengths if prefix in text)
            starts = (at.start() for each in present for at in re.finditer(f"(?={each})", text))
        for start in starts:
            for length in lengths.get(text[start : start + _SHORTEST], ()):
                if text[start : start + length] in self._values:
                    yield start, start + length


class MaskedTree:
    def __init__(self, tree: Tree, masker: Masker) -> None:
        self._tree = tree
        # The prompt and the placing of findings ask for the same files.
        self._mask = lru_cache(FILES_KEPT_MASKED)(masker.mask)

    def read(self, path: str) -> str | None:
        text = self._tree.read(path)
        return text and self._mask(text, path)

    def paths(self) -> Sequence[str]:
        return self._tree.paths()


_HEADERS = re.compile(
    r"^((?:diff --git .*\n(?:(?:index|new|old|deleted|similarity|rename|copy) .*\n)*)?"
    r"--- .*\n\+\+\+ .*\n)",
    re.MULTILINE,
)


def mask_patch(text: str, paths: Sequence[str] = ()) -> str:
    """Each file is masked as its own kind. `paths` are those that text with no header is from."""
    path = next(filter(is_credential_file, paths), paths[0] if len(paths) == 1 else "")
    first, *rest = _HEADERS.split(text)
    pieces = [_masked_rows(first, path)]
    for header, rows in zip(rest[::2], rest[1::2], strict=True):
        old, new = (row[4:].partition("\t")[0].strip('"') for row in header.split("\n")[-3:-1])
        pieces += mask_path(header), _masked_rows(rows, old if new == "/dev/null" else new)
    return "".join(pieces)


def _masked_rows(text: str, path: str) -> str:
    rows = text.split("\n")
    if not all(row[:1] in "+- @\\" for row in rows):
        return mask_secrets(text, path)
    markers = [re.match(r"@@[^@]*@@|\\ No newline.*|.?", row) for row in rows]
    parts = [(each[0], each.string[each.end() :]) for each in markers if each]
    masked = mask_secrets("\n".join(code for _, code in parts), path).split("\n")
    return "\n".join(marker + code for (marker, _), code in zip(parts, masked, strict=True))
