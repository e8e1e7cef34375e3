"""A rule before and after, field by field, with what differs marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from rules.values import RuleContent

FIELDS = [name for name in RuleContent.model_fields if name != "status"]
_CODE = {"scope", "pattern", "bad_examples", "good_examples"}


Piece = tuple[str, bool]  # text, and whether it changed


@dataclass(frozen=True, kw_only=True)
class FieldChange:
    label: str
    is_code: bool
    changed: bool
    before: list[Piece]
    after: list[Piece]


def field_changes(before: RuleContent | None, after: RuleContent) -> Iterator[FieldChange]:
    """Fields that are empty on both sides are left out. Of a new rule, nothing is marked."""
    for name in FIELDS:
        old, new = _tokens(before or after, name), _tokens(after, name)
        if old or new:
            edits = SequenceMatcher(None, old, new).get_opcodes()
            yield FieldChange(
                label=name.replace("_", " "),
                is_code=name in _CODE,
                changed=old != new,
                before=[("".join(old[i:j]), tag != "equal") for tag, i, j, _, _ in edits if i < j],
                after=[("".join(new[i:j]), tag != "equal") for tag, _, _, i, j in edits if i < j],
            )


def _tokens(content: RuleContent, name: str) -> list[str]:
    value = getattr(content, name)
    if isinstance(value, tuple):
        items = value or (["every file"] if name == "scope" else [])
        return [f"{item}\n" for item in items]
    return re.findall(r"\s*\S+", str(value))
