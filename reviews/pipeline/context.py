"""What a review can be told of the code around a change, and of its past."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from agnus.diffs import FileDiff
from agnus.gateway import Embedder
from agnus.vocabulary import DataTag


class SnippetKind(StrEnum):
    CALLER = "caller"
    CALLEE = "callee"
    NEIGHBOUR = "neighbour"
    REVIEW_THREAD = "review_thread"
    COMMIT_MESSAGE = "commit_message"
    DESIGN_DOC = "design_doc"
    GUIDE = "guide"
    OWN_COMMIT = "own_commit"


@dataclass(frozen=True, kw_only=True)
class Snippet:
    """Raw text. The pipeline masks it, and leaves it out if settings or policy forbid it."""

    kind: SnippetKind
    source: str  # for people: `app/cart.py:12`, `#41 on app/cart.py`, a short commit id
    path: str = ""  # the file that it comes from or is about
    line: int = 0  # of its first line, if it is code
    about: str = ""  # why it is here: `calls total(), whose signature changed`
    text: str
    tags: frozenset[DataTag] = frozenset()  # inherited from where it was stored


@dataclass(frozen=True, kw_only=True)
class Survey:
    symbols: tuple[str, ...] = ()  # those that the change touches
    blast_radius: int = 0  # other symbols that call them, directly or at one remove
    snippets: tuple[Snippet, ...] = ()  # most useful first
    note: str | None = None  # why it is partial, such as an index that is still being built


class CodeGraph(Protocol):
    """The code of one change's head."""

    def survey(self, files: Sequence[FileDiff]) -> Survey: ...

    def neighbours(self, embedder: Embedder) -> Sequence[Snippet]:
        """Symbols like those of the last survey. May raise `EmbeddingFailed`."""

    def functions(self, path: str) -> Sequence[range]:
        """The lines of each function in a changed file."""


class ModuleHistory(Protocol):
    def snippets(self, files: Sequence[FileDiff]) -> Sequence[Snippet]:
        """Most useful first. The pipeline keeps as many as the settings allow."""

    def guides(self, files: Sequence[FileDiff]) -> Sequence[Snippet]:
        """The team's guides for these files, the nearest first."""

    def own_messages(self) -> Sequence[Snippet]:
        """Of the change's own commits, the oldest first."""
