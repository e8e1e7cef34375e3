"""How a repository's reviews are tuned. Nothing here can name an endpoint or a command."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self, cast

import re2
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from agnus.config.patterns import PathPattern, matches
from agnus.config.sections import (
    ContextSettings,
    FeedbackSettings,
    LoopSettings,
    PathInstructions,
    RuleSettings,
    Section,
    SkipSettings,
)
from agnus.config.tags import TaggedPaths
from agnus.config.yaml import read_yaml
from agnus.vocabulary import DataTag

FILE_NAMES = (".agnus.yml", ".agnus.yaml")


def _rule_code(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{1,5}[0-9]{0,4}", written):
        raise ValueError(f"{written[:40]!r} is not a rule code or prefix, such as E501 or B")
    return written.upper()


RuleCode = Annotated[str, AfterValidator(_rule_code)]


def _off(written: object) -> object:
    """A YAML formatter may rewrite a bare `off` as `false`."""
    word = str(written).lower()
    return "off" if word in ("false", "no") else word


SecondLook = Annotated[Literal["blocking", "all", "off"], BeforeValidator(_off)]


def _norwegian(written: object) -> object:
    """Its code `no` may be rewritten in the same way."""
    return "no" if written is False else written


Language = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=40)]


class RuffSettings(Section):
    extend_select: tuple[RuleCode, ...] = ()
    ignore: tuple[RuleCode, ...] = ()


class ReviewSettings(Section):
    precision_threshold: float = Field(default=0.7, ge=0, le=1)
    max_comments: int = Field(default=5, ge=0, le=100)
    ignore: tuple[PathPattern, ...] = Field(default=(), max_length=1000)
    # Of what the model writes: a name or a code, such as German or pt-BR.
    language: Annotated[Language | None, BeforeValidator(_norwegian)] = None
    instructions: tuple[PathInstructions, ...] = Field(default=(), max_length=100)
    answer_replies: bool = True  # to its findings; `/agnus ask` is answered either way
    ruff: RuffSettings = RuffSettings()
    rules: RuleSettings = RuleSettings()
    feedback: FeedbackSettings = FeedbackSettings()
    agent_accounts: tuple[str, ...] = Field(default=(), max_length=100)
    override_by: tuple[str, ...] = Field(default=(), max_length=1000)  # empty: all who may write
    skip: SkipSettings = SkipSettings()
    loop: LoopSettings = LoopSettings()
    second_look: SecondLook = "blocking"
    depth: int | None = Field(default=None, ge=0, le=20)  # turns with tools; None: by the tier
    severity_scale: Literal["harm", "strict"] | None = None  # None: strict where an agent fixes
    context: ContextSettings = ContextSettings()
    data_tags: TaggedPaths = TaggedPaths()  # beside the operator's: see `OperatorConfig.tags_for`

    # The settings above, whose patterns are matched on their own, so that no `!` can undo them.
    _kept: tuple["ReviewSettings", ...] = PrivateAttr(default=())
    _locked: tuple[str, ...] = PrivateAttr(default=())  # dotted keys

    def beneath(self, own: "ReviewSettings", locking: Iterable[str] = ()) -> Self:
        """With a lower level's keys in place of these, but for those that are locked."""
        if self._locked:
            own = ReviewSettings.model_validate(_without(own.given(), self._locked))
        merged = self.under(cast(Self, own)).model_copy(update={"ignore": self.ignore + own.ignore})
        merged._locked = (*self._locked, *locking)
        return merged.keeping(self) if own.ignore or "data_tags" in own.model_fields_set else merged

    def keeping(self, other: "ReviewSettings") -> Self:
        """It ignores and tags what the other does, too."""
        both = self.model_copy()
        both._kept = (*self._kept, other)
        return both

    def given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    def is_locked(self, key: str) -> bool:
        return _is_among(key, self._locked)

    def tags(self, paths: Sequence[str]) -> frozenset[DataTag]:
        return self.data_tags.tags(paths).union(*(each.tags(paths) for each in self._kept))

    def is_agent(self, login: str) -> bool:
        return login.endswith("[bot]") or self.loops_with(login)

    def may_override(self, login: str) -> bool:
        named = {each.lower().removeprefix("@") for each in self.override_by}
        return not named or login.lower() in named

    def loops_with(self, login: str) -> bool:
        """Not every bot: one that only updates dependencies will never answer a finding."""
        return login.lower() in map(str.lower, self.agent_accounts)

    def instructions_for(self, paths: Collection[str]) -> list[PathInstructions]:
        return [
            each for each in self.instructions if any(matches(each.paths, path) for path in paths)
        ]

    def ignores(self, path: str) -> bool:
        return matches(self.ignore, path) or any(each.ignores(path) for each in self._kept)


def _is_among(key: str, sections: Iterable[str]) -> bool:
    return any(f"{key}.".startswith(f"{each}.") for each in sections)


def _without(given: dict[str, Any], locked: Sequence[str], above: str = "") -> dict[str, Any]:
    return {
        key: _without(value, locked, f"{above}{key}.") if isinstance(value, dict) else value
        for key, value in given.items()
        if not _is_among(above + key, locked)
    }


def dotted(values: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{above}{key}.")
        else:
            yield above + key, value


def file_settings(read: Callable[[str], str | None]) -> ReviewSettings:
    """`read` gives a file of the base branch, or None where there is none."""
    for name in FILE_NAMES:
        if (text := read(name)) is not None:
            return read_yaml(text, ReviewSettings, name=name)
    return ReviewSettings()


def repository_settings(
    defaults: ReviewSettings, read: Callable[[str], str | None]
) -> ReviewSettings:
    return defaults.beneath(file_settings(read))


def fitting(patterns: Iterable[str], values: Collection[str]) -> str:
    """Only `*` is special, since brackets are common in titles and in the names of bots."""
    for pattern in patterns:
        expression = "(?is)" + ".*".join(map(re2.escape, pattern.split("*")))
        if any(value and re2.fullmatch(expression, value) for value in values):
            return pattern
    return ""
