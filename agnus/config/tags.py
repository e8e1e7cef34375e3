"""Which paths and repositories hold regulated data, whatever their content looks like."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator, Field

from agnus.config.patterns import PathPattern, matches
from agnus.config.sections import Section
from agnus.vocabulary import DataTag


def _name_pattern(written: str) -> str:
    if not re.fullmatch(r"\*|[\w.*?-]+(/[\w.*?-]+)+(@[\w.*?:-]+)?", written, re.ASCII):
        raise ValueError(f"{written!r} is not a name such as clinic/records, or clinic/*")
    return written.lower()


NamePattern = Annotated[str, Field(max_length=400), AfterValidator(_name_pattern)]


class TaggedPaths(Section):
    pii: tuple[PathPattern, ...] = Field(default=(), max_length=1000)
    phi: tuple[PathPattern, ...] = Field(default=(), max_length=1000)
    pci: tuple[PathPattern, ...] = Field(default=(), max_length=1000)

    def tags(self, paths: Sequence[str]) -> frozenset[DataTag]:
        return frozenset(
            DataTag(tag)
            for tag, patterns in self
            if patterns and any(matches(patterns, path) for path in paths)
        )


class TaggedRepositories(Section):
    pii: tuple[NamePattern, ...] = Field(default=(), max_length=1000)
    phi: tuple[NamePattern, ...] = Field(default=(), max_length=1000)
    pci: tuple[NamePattern, ...] = Field(default=(), max_length=1000)

    def tags(self, name: str | None) -> frozenset[DataTag]:
        """Only `*` covers a repository whose name is not known."""
        parts = (name or "").lower().partition("@")[0].split("/")
        # A checkout cannot tell a group in its path from a folder that the forge is served under.
        names = [(name or "").lower(), *("/".join(parts[n:]) for n in range(len(parts) - 1))]
        return frozenset(
            DataTag(tag)
            for tag, patterns in self
            if any(fnmatchcase(each, pattern) for pattern in patterns for each in names)
        )
