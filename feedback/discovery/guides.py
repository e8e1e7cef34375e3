"""A repository's guides: as passages for a model to draft rules from, or as plain bullets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agnus.config import ReviewSettings
from agnus.diffs import Tree
from agnus.errors import BadInput
from agnus.redaction.secrets import mask_path, mask_secrets
from feedback.discovery.passages import Discovery, Passage, digest
from feedback.proposals.propose import Quote
from reviews.context.history.guides import guide_folder
from rules.values import RuleContent
from rules.vault.pages import Page
from rules.vault.prose import blocks_of

MAX_GUIDES = 20
MAX_GUIDE_CHARACTERS = 100_000

MAX_BULLET = 300

_COMMANDS = re.compile(
    r"^\W{0,3}(always|never|do not|don['\u2019]t|avoid|use|prefer|keep|name|add|write|raise|return"
    r"|catch|validate|annotate|document|handle|log|no)\b|\b(must|should)\b",
    re.IGNORECASE,
)
_ABOUT_CODE = re.compile(
    r"`[^`]+`|\b(function|method|class|classe|variable|constant|import|exception|error|docstring"
    r"|type|test|log|logging|quer(y|ie)|string|module|argument|parameter|loop|secret|sql|indent"
    r"|indentation|comment|endpoint|migration)s?\b",
    re.IGNORECASE,
)
_ABOUT_PROCESS = re.compile(
    r"\b(cla|dco|sign|pull request|pr|commit|branch|branche|fork|issue|rebase|squash|push|merge|git"
    r"|run|running|install|clone|release|e-?mail|ask|report|reviewer|maintainer|conduct)s?\b"
    r"|`(make|npm|npx|yarn|pnpm|pip|uv|poetry|cargo|docker|tox)\b",
    re.IGNORECASE,
)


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


def plain_bullets(guide: Guide) -> Iterator[Discovery]:
    """What can be taken with no model: bullets that plainly command, about code."""
    for item in Page(blocks_of(guide.text)).items:
        said = item.lead + item.words
        if len(said) > MAX_BULLET or _ABOUT_PROCESS.search(" ".join([said, *item.topics])):
            continue
        if _COMMANDS.search(said) and _ABOUT_CODE.search(said):
            with suppress(BadInput):  # such as an example that is too long for a rule
                yield Discovery(
                    content=RuleContent.checked(item.fields() | {"scope": guide.scope}),
                    quotes=(Quote(source=guide.path, text=item.words),),
                    explanation=f"{guide.path} says so, in these words.",
                )
