"""What a rule says, and a rule as a review uses it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from textwrap import dedent
from typing import Annotated, Any, Self

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from agnus.config.patterns import PathPattern
from agnus.config.yaml import explain
from agnus.diffs.text import storable
from agnus.errors import BadInput
from agnus.redaction import hide_cards
from agnus.vocabulary import Category, DataTag, Severity
from rules.patterns.languages import language_named
from rules.patterns.queries import check_pattern

MAX_SLUG = 60
MAX_ID = 100

MAX_STATEMENT = 2000
MAX_RATIONALE = 5000
MAX_PATTERN = 5000
MAX_EXAMPLE = 3000
MAX_EXAMPLES = 10
MAX_SCOPE = 50
MAX_TAG = 60
MAX_TAGS = 20

# Card numbers are tokens before anything is drafted from them.
_INHERITED = {f"data:{tag}": tag for tag in (DataTag.PII, DataTag.PHI)}


def in_scope(scope: tuple[str, ...], path: str) -> bool:
    """The last pattern that matches decides. Unlike in git, `!tests/` also undoes `*.py`."""
    steps = _steps(scope)
    for includes, spec in steps:
        if spec.match_file(path):
            return includes
    return not any(includes for includes, _ in steps)


@lru_cache(maxsize=16_384)
def _steps(scope: tuple[str, ...]) -> tuple[tuple[bool, GitIgnoreSpec], ...]:
    # Exclusions written first have nothing before them to undo, so they are meant for the rest.
    first = next((at for at, pattern in enumerate(scope) if not pattern.startswith("!")), 0)
    ordered = reversed(scope[first:] + scope[:first])
    return tuple((not each.startswith("!"), _spec(each.removeprefix("!"))) for each in ordered)


@lru_cache(maxsize=16_384)
def _spec(pattern: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([pattern])


def slug(text: str, limit: int = MAX_SLUG) -> str:
    """Lower-case words joined by hyphens. Text in another script gets a hash."""
    folded = unicodedata.normalize("NFKD", text.lower())
    whole = "-".join(re.findall(r"[a-z0-9]+", re.sub("['\u2019\u0300-\u036f]", "", folded)))
    if not whole or any(sign.isalpha() and not sign.isascii() for sign in folded):
        return f"{whole[: limit - 9].rstrip('-') or 'rule'}-{short_hash(folded)}"
    return whole if len(whole) <= limit else whole[: limit + 1].rsplit("-", 1)[0][:limit]


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


class RuleStatus(StrEnum):
    DRAFT = "draft"
    SHADOW = "shadow"
    ACTIVE = "active"
    RETIRED = "retired"

    @property
    def evaluated(self) -> bool:
        return self in (RuleStatus.ACTIVE, RuleStatus.SHADOW)


def _block(value: object) -> object:
    """The same text however it was saved or typed, so that only a real edit makes a version."""
    if not isinstance(value, str):
        return value
    lines = re.split(r"\r\n?|\n", hide_cards(storable(value)).replace("\xa0", " "))
    return dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def _line(value: object) -> object:
    return hide_cards(" ".join(storable(value).split())) if isinstance(value, str) else value


def _word(value: object) -> object:
    return _line(value.lower()) if isinstance(value, str) else value


def _trimmed(value: object) -> object:
    return storable(value).strip() if isinstance(value, str) else value


def _distinct(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))


def _tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    return _distinct(tuple(part.strip() for tag in tags for part in tag.split(",")))


Statement = Annotated[str, Field(min_length=1, max_length=MAX_STATEMENT), BeforeValidator(_line)]
Rationale = Annotated[str, Field(max_length=MAX_RATIONALE), BeforeValidator(_block)]
Example = Annotated[str, Field(max_length=MAX_EXAMPLE), BeforeValidator(_block)]
Examples = Annotated[tuple[Example, ...], Field(max_length=MAX_EXAMPLES), AfterValidator(_distinct)]
Scope = Annotated[
    tuple[Annotated[PathPattern, BeforeValidator(_trimmed)], ...], Field(max_length=MAX_SCOPE)
]
Tag = Annotated[str, Field(max_length=MAX_TAG), BeforeValidator(_word)]
Tags = Annotated[tuple[Tag, ...], AfterValidator(_tags), Field(max_length=MAX_TAGS)]


class RuleContent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    statement: Statement
    rationale: Rationale = ""
    category: Annotated[Category, BeforeValidator(_word)] = Category.STYLE
    severity: Annotated[Severity, BeforeValidator(_word)] = Severity.WARNING
    status: Annotated[RuleStatus, BeforeValidator(_word)] = RuleStatus.ACTIVE
    scope: Scope = ()
    tags: Tags = ()
    language: Annotated[str, AfterValidator(language_named)] = ""
    pattern: Annotated[str, Field(max_length=MAX_PATTERN), BeforeValidator(_block)] = ""
    bad_examples: Examples = ()
    good_examples: Examples = ()

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str, info: ValidationInfo) -> str:
        # A language that was refused is absent, and has its own error.
        if pattern and "language" in info.data:
            if not info.data["language"]:
                raise ValueError("A pattern needs a language, such as python")
            check_pattern(pattern, info.data["language"])
        return pattern

    @classmethod
    def checked(cls, fields: Mapping[str, Any]) -> Self:
        """Like the constructor, but raises BadInput."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(f"{first['loc'][0]}: {explain(first)}") from None

    def changed(self, **fields: Any) -> Self:
        """Unlike `model_copy`, this checks the result."""
        return self.checked(dict(self) | fields)

    def covers(self, path: str) -> bool:
        return in_scope(self.scope, path)

    def digest(self) -> str:
        return short_hash(self.model_dump_json())


@dataclass(frozen=True, kw_only=True)
class Standard:
    id: str
    version: str
    content: RuleContent
    curated: bool = True  # False only for built-in patterns
    path: str = ""  # of the file that it comes from, if any
    key: str = ""  # of a repository's stored rule: what a file would call it
    overrides: str = ""  # the id of the organisation's rule that it is a version of
    formerly: tuple[str, ...] = ()  # the ids of rules whose place it takes, with their findings


def data_tags_of(rules: Iterable[RuleContent]) -> frozenset[DataTag]:
    return frozenset(_INHERITED[name] for rule in rules for name in rule.tags if name in _INHERITED)


def inheriting(rule: RuleContent, tags: Set[DataTag]) -> RuleContent:
    names = [name for name, tag in _INHERITED.items() if tag in tags and name not in rule.tags]
    return rule.changed(tags=[*names, *rule.tags][:MAX_TAGS]) if names else rule
