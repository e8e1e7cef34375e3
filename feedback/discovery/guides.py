"""A repository's guides, cut into passages to draft rules from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agnus.config import ReviewSettings
from agnus.diffs import Tree
from agnus.redaction.secrets import mask_path, mask_secrets
from feedback.discovery.passages import Passage, digest
from reviews.context.history.guides import guide_folder

MAX_GUIDES = 20
MAX_GUIDE_CHARACTERS = 100_000


@dataclass(frozen=True, kw_only=True)
class Guide:
    path: str
    text: str  # with its secrets masked
    scope: tuple[str, ...] = ()

    def passages(self, size: int) -> Iterator[Passage]:
        """Each ends at a heading, or else at a line's end, where there is one."""
        rest = self.text
        while rest.strip():
            breaks = (rest.rfind(mark, size // 2, size) + 1 for mark in ("\n#", "\n"))
            end = size if len(rest) <= size else next(filter(None, breaks), size)
            text, rest = rest[:end], rest[end:]
            digests = (digest(self.path, text),)
            yield Passage(source=self.path, text=text, digests=digests, scope=self.scope)


def read_guides(tree: Tree, settings: ReviewSettings, rule_files: set[str]) -> list[Guide]:
    """Those nearest the root first. A file that is already read as rules is no guide."""
    paths = [
        path
        for path in tree.paths()
        if guide_folder(path) is not None and not (path in rule_files or settings.ignores(path))
    ]
    nearest = sorted(paths, key=lambda path: (path.count("/"), path))[:MAX_GUIDES]
    return [
        Guide(path=mask_path(path), text=_clean(text), scope=_scope(mask_path(path)))
        for path in nearest
        if (text := tree.read(path))
    ]


def _clean(text: str) -> str:
    return mask_secrets(re.sub(r"\r\n?", "\n", text))[:MAX_GUIDE_CHARACTERS]


def _scope(path: str) -> tuple[str, ...]:
    return (f"/{folder}",) if (folder := guide_folder(path)) else ()
