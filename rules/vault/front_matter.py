"""The YAML at the top of a file, under the spellings that people use."""

from typing import Any

import yaml
from pydantic import Field, field_validator, model_validator

from rules.values import MAX_ID, Examples, Rationale, RuleContent, Scope, Statement, Tags
from rules.vault.values import Home

_SPELLINGS = {
    "rationale": ("why", "reason"),
    "scope": ("scopes", "paths", "files", "globs", "applyto"),
    "tags": ("tag",),
    "good_examples": ("good", "good_example"),
    "bad_examples": ("bad", "bad_example"),
}
_ONE_RULE = ("id", "statement", "pattern", "rationale", "good_examples", "bad_examples")


class FrontMatter(RuleContent):
    """Each spelling is a field of its own, so that a mistake in it is found at its own line."""

    statement: Statement = ""
    id: str = Field(default="", max_length=MAX_ID)
    title: Statement = ""
    description: Rationale = ""
    why: Rationale = ""
    reason: Rationale = ""
    scopes: Scope = ()
    paths: Scope = ()
    files: Scope = ()
    globs: Scope = ()
    applyto: Scope = ()
    tag: Tags = ()
    good: Examples = ()
    good_example: Examples = ()
    bad: Examples = ()
    bad_example: Examples = ()
    lang: str = ""
    organisation: str = Field(default="", max_length=100, pattern=r"^[\w.-]*$")
    repository: str = Field(default="", max_length=201, pattern=r"^[\w./-]*$")
    overrides: str = Field(default="", max_length=MAX_ID, pattern=r"^[\w-]*$")
    # Documentation sites and editors put these on a page. They say nothing about a rule.
    aliases: Any = None
    alwaysapply: Any = None
    author: Any = None
    date: Any = None
    layout: Any = None
    nav_order: Any = None
    permalink: Any = None
    sidebar_label: Any = None
    sidebar_position: Any = None
    slug: Any = None
    weight: Any = None

    @model_validator(mode="before")
    @classmethod
    def _short_language(cls, keys: Any) -> Any:
        has_short = isinstance(keys, dict) and "lang" in keys and "pattern" in keys
        return {"language": keys["lang"], **keys} if has_short else keys

    @field_validator("pattern", mode="before")
    @classmethod
    def _nested_rule(cls, pattern: object) -> object:
        return yaml.safe_dump(pattern, sort_keys=False) if isinstance(pattern, dict) else pattern

    def given(self) -> dict[str, Any]:
        """The fields of a rule that it sets."""
        fields = {name: getattr(self, name) for name in RuleContent.model_fields}
        for name, others in _SPELLINGS.items():
            for value in filter(None, (getattr(self, other) for other in others)):
                separator = "\n\n" if isinstance(value, str) else ()  # texts, or tuples
                fields[name] = fields[name] + separator + value if fields[name] else value
        written = self.model_fields_set | set(_SPELLINGS)
        return {name: value for name, value in fields.items() if value and name in written}

    @property
    def is_one_rule(self) -> bool:
        return bool(self.id) or any(name in _ONE_RULE for name in self.given())

    @property
    def home(self) -> Home:
        return Home(
            organisation=self.organisation, repository=self.repository, overrides=self.overrides
        )
