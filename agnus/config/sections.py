"""What every part of a configuration file has in common, and the small parts."""

import json
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.json_schema import GenerateJsonSchema

from agnus.config.patterns import PathPattern


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )

    def under(self, over: Self) -> Self:
        """With the keys that `over` was given, one by one, in place of its own."""
        changes = {
            key: getattr(self, key).under(value) if isinstance(value, Section) else value
            for key, value in over
            if key in over.model_fields_set
        }
        return self.model_copy(update=changes)

    def disagreements(self, other: Self) -> list[str]:
        """The keys that both were given, with different values."""
        found = []
        for key in sorted(self.model_fields_set & other.model_fields_set):
            ours, theirs = getattr(self, key), getattr(other, key)
            if isinstance(ours, Section):
                found += [f"{key}.{inner}" for inner in ours.disagreements(theirs)]
            elif ours != theirs:
                found.append(key)
        return found


class Budget(Section):
    tokens: int | None = Field(default=None, ge=0)  # read and written together
    cost: float | None = Field(default=None, ge=0)  # in US dollars, or the currency of your prices

    @property
    def limited(self) -> bool:
        return self.tokens is not None or self.cost is not None


class Budgets(Section):
    per_review: Budget = Budget()
    per_repository_month: Budget = Budget()  # a calendar month in UTC
    per_organisation_month: Budget = Budget()  # unless it has its own
    per_installation_month: Budget = Budget()


class CalibrationSettings(Section):
    enabled: bool = True  # off: the plain filter, and the operator's own routing weights
    max_false_positives: float = Field(default=0.03, gt=0, le=1)
    min_recall: float = Field(default=0.9, ge=0, le=1)
    exploration: float = Field(default=0.05, ge=0, le=0.5)  # the share of near misses posted
    max_step: float = Field(default=0.1, gt=0, le=1)  # how far a threshold rises at once
    routing_floor: float = Field(default=0.1, gt=0, le=1)  # the part of its weight that is kept
    half_life_days: int = Field(default=90, ge=1, le=36_500)  # of a dismissal


HistorySource = Literal["review_threads", "commit_messages", "design_docs"]


class ContextSettings(Section):
    max_snippets: int = Field(default=5, ge=0, le=50)  # of module history
    sources: tuple[HistorySource, ...] = get_args(HistorySource)
    guides: bool = True  # AGENTS.md and its like
    graph: bool = True
    max_tokens: int = Field(default=8000, ge=0, le=200_000)


class PathInstructions(Section):
    paths: tuple[PathPattern, ...] = Field(min_length=1, max_length=100)
    text: str = Field(min_length=1, max_length=2000)


class FeedbackSettings(Section):
    confirm_links: bool | None = None  # None: on public repositories only
    dismissal_limit: int = Field(default=2, ge=1, le=1000)
    examples: int = Field(default=5, ge=0, le=20)


MAX_ROUNDS = 20

Login = Annotated[
    str,
    Field(pattern=r"^@?[A-Za-z0-9_.-]{1,100}$"),
    AfterValidator(lambda written: written.removeprefix("@")),
]


class LoopSettings(Section):
    max_rounds: int = Field(default=3, ge=1, le=MAX_ROUNDS)  # of fixing, after the first review
    # GitHub takes at most 50 characters, and 15 reviewers.
    label: str = Field(default="needs-human", pattern=r"^[^\x00-\x1f\x7f]+$", max_length=50)
    reviewers: tuple[Login, ...] = Field(default=(), max_length=15)


Wildcards = Annotated[
    tuple[Annotated[str, Field(min_length=1, max_length=200)], ...], Field(max_length=100)
]


class SkipSettings(Section):
    """Pull requests that get only the secret scan. `*` stands for any text, and case is ignored."""

    authors: Wildcards = ()
    base_branches: Wildcards = ()
    labels: Wildcards = ()
    titles: Wildcards = ()
    branches: Wildcards = ()


class RuleSettings(Section):
    paths: tuple[PathPattern, ...] = Field(default=(), max_length=100)  # beside .agnus/rules/
    enable: tuple[str, ...] = Field(default=(), max_length=100)
    disable: tuple[str, ...] = Field(default=(), max_length=100)


def json_schema(file: type[Section]) -> str:
    """For editors."""
    schema = {"$schema": GenerateJsonSchema.schema_dialect, **file.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
