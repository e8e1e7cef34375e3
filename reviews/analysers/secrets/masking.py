"""The masker. It needs no certainty, replaces values whole, and moves no line."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agnus.compliance import CARD_TOKEN, find_cards
from agnus.diffs import Tree
from reviews.analysers.secrets.assignments import find_assigned
from reviews.analysers.secrets.connections import find_in_connections
from reviews.analysers.secrets.credential_files import find_values
from reviews.analysers.secrets.files import is_credential_file, syntax_of
from reviews.analysers.secrets.formats import find_tokens
from reviews.analysers.secrets.likeness import is_ordinary
from reviews.analysers.secrets.literals import Ids, find_generated
from reviews.analysers.secrets.private_keys import find_private_keys
from reviews.analysers.secrets.randomness import is_random
from reviews.analysers.secrets.suspect import Clue, Suspect

MASK = "[secret]"
_SHORTEST, _LONGEST = 6, 512  # the values that are looked for in other places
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
        self._masker = masker

    def read(self, path: str) -> str | None:
        text = self._tree.read(path)
        return text and self._masker.mask(text, path)

    def paths(self) -> Sequence[str]:
        return self._tree.paths()
