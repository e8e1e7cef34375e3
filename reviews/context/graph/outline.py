"""What is kept of a source file: names and line numbers, never code."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from agnus.redaction.secrets import mask_path, mask_secrets

SELF, SUPER, UNKNOWN = "<self>", "<super>", "<unknown>"
EVERYTHING = "*"


# Tuples, since a review loads tens of thousands of these from JSON.
class Definition(NamedTuple):
    name: str  # qualified within its file: `Cart.total`
    start: int  # with its decorators
    line: int  # where its name stands
    end: int
    signature: str  # a hash, as a default value may be a secret
    is_class: bool
    bases: Sequence[str]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


class Import(NamedTuple):
    alias: str  # what the file calls it, or EVERYTHING
    module: str  # empty for another name of something in the same file
    name: str = ""  # empty for the module itself


@dataclass(frozen=True, kw_only=True)
class Outline:
    definitions: Sequence[Definition] = ()  # each before those inside it
    imports: Sequence[Import] = ()
    # By called name: the receiver and the line. A variable of a known type appears as that type.
    calls: Mapping[str, Sequence[tuple[str, int]]] = field(default_factory=dict)

    @cached_property
    def defined(self) -> Mapping[str, Definition]:
        return {each.name: each for each in self.definitions}

    @cached_property
    def names(self) -> frozenset[str]:
        """The words by which this file is found."""
        dotted = {receiver for calls in self.calls.values() for receiver, _ in calls}
        dotted.update(self.defined, self.calls, (each.name for each in self.imports))
        dotted.update(base for each in self.definitions for base in each.bases)
        words = {word for name in dotted for word in name.split(".")}
        return frozenset(words - {"", SELF, SUPER, UNKNOWN})

    @cached_property
    def called_at(self) -> Mapping[int, list[str]]:
        by_line: dict[int, list[str]] = {}
        for name, calls in self.calls.items():
            for _, line in calls:
                by_line.setdefault(line, []).append(name)
        return by_line

    def enclosing(self, line: int) -> list[Definition]:
        """Innermost first."""
        return [each for each in reversed(self.definitions) if each.start <= line <= each.end]

    def as_json(self) -> str:
        return json.dumps([self.definitions, self.imports, self.calls], separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        definitions, imports, calls = json.loads(text)
        return cls(
            definitions=list(map(Definition._make, definitions)),
            imports=list(map(Import._make, imports)),
            calls=calls,
        )


def masked_outline(outline: Outline) -> Outline:
    """An import names a path or a URL, and either can hold a token."""
    imports = [
        each._replace(module=(mask_secrets if "://" in each.module else mask_path)(each.module))
        for each in outline.imports
    ]
    return replace(outline, imports=imports)


class Symbol(NamedTuple):
    path: str
    name: str  # qualified; empty for the file itself

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"
