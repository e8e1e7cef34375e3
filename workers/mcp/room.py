"""Keeping a result small enough for an agent's context."""

from collections.abc import Iterable
from operator import not_
from typing import Annotated, TypeVar

from pydantic import Field
from pydantic_core import to_json

MAIN_CHARACTERS = 40_000  # of findings, or of rules
SIDE_CHARACTERS = 10_000  # of each other list, and of a summary

T = TypeVar("T")

IfAny = Annotated[T, Field(exclude_if=not_)]  # a field that is left out when it is empty


def fitting(items: Iterable[T], characters: int) -> tuple[list[T], int]:
    """Those that fit as JSON, with the first given room first, and how many did not."""
    kept, left_out = [], 0
    for item in items:
        if (size := len(to_json(item).decode())) <= characters:
            kept.append(item)
            characters -= size
        else:
            left_out += 1
    return kept, left_out
