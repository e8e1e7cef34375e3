"""How a repository's reviews are tuned. Nothing here can name an endpoint or a command."""

import re
from collections.abc import Callable, Collection
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr

from agnus.config.patterns import PathPattern, matches
from agnus.config.sections import (
    ContextSettings,
    FeedbackSettings,
    LoopSettings,
    PathInstructions,
    RuleSettings,
    Section,
)
from agnus.config.tags import TaggedPaths
from agnus.config.yaml import read_yaml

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
    loop: LoopSettings = LoopSettings()
    second_look: SecondLook = "blocking"
    depth: int | None = Field(default=None, ge=0, le=20)  # turns with tools; None: by the tier
    severity_scale: Literal["harm", "strict"] | None = None  # None: strict where an agent fixes
    context: ContextSettings = ContextSettings()
    data_tags: TaggedPaths = TaggedPaths()  # beside the operator's: see `OperatorConfig.tags_for`

    # Matched on their own as well, so that a repository's `!pattern` cannot undo them.
    _operator_ignore: tuple[str, ...] = PrivateAttr(default=())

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
        return matches(self._operator_ignore, path) or matches(self.ignore, path)


def repository_settings(
    defaults: ReviewSettings, read: Callable[[str], str | None]
) -> ReviewSettings:
    """`read` gives a file of the base branch, or None where there is none."""
    for name in FILE_NAMES:
        if (text := read(name)) is not None:
            own = read_yaml(text, ReviewSettings, name=name)
            settings = defaults.under(own)
            settings = settings.model_copy(update={"ignore": defaults.ignore + own.ignore})
            if own.ignore:
                settings._operator_ignore = defaults.ignore
            return settings
    return defaults
