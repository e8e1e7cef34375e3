"""Asking for a JSON object, and finding it among reasoning, chat and code fences."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agnus.diffs.text import storable
from agnus.gateway.values import UnusableReply

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 20
MAX_FALSE_STARTS = 200
MAX_CHARACTERS_IN_FALSE_STARTS = 4 * MAX_CHARACTERS

MALFORMED = "its JSON is malformed or cut off"

_THINKING = r"(?:think|thinking|thought|reasoning)"
_OPENS_THINKING = re.compile(rf"[\s\ufeff]*<{_THINKING}>", re.IGNORECASE)
_CLOSES_THINKING = re.compile(rf"</{_THINKING}>", re.IGNORECASE)
_LANDMARK = re.compile(rf'\{{\s*"|</{_THINKING}>', re.IGNORECASE)

Fields = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class WrittenObject:
    start: int
    end: int
    fields: Fields


@dataclass(frozen=True, kw_only=True)
class Scan:
    start: int  # where the reasoning ends
    objects: list[WrittenObject]  # the complete ones after that
    last_false_start: int | None  # where an object opens that cannot be read


def strict_object(**properties: Any) -> dict[str, Any]:
    """A schema as structured output demands it: every property required, and no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def object_with(text: str, *keys: str) -> Fields:
    """The last whole object that has one of these keys, fit to be stored. Nothing is repaired."""
    scan = scan_reply(text)
    answers = [each for each in scan.objects if each.fields.keys() & set(keys)]
    if not answers:
        raise UnusableReply(f"it holds no complete JSON object with {keys[0]!r}")
    answer = answers[-1]
    # Then what is whole was only a draft, and the answer is the broken one after it.
    if (scan.last_false_start or 0) >= answer.end:
        rest = text[answer.end :]
        if rest.count("{") > rest.count("}") or any(f'"{key}"' in rest for key in keys):
            raise UnusableReply(MALFORMED)
    fields: Fields = _storable(answer.fields, depth=0)
    return fields


def scan_reply(text: str, to_fields: Callable[[list[tuple[str, Any]]], Fields] = dict) -> Scan:
    """`to_fields` makes an object of its pairs, and may refuse them with ValueError."""
    if len(text) > MAX_CHARACTERS:
        raise UnusableReply(f"it is longer than {MAX_CHARACTERS:,} characters")
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=to_fields)
    start = position = _after_thinking(text)
    objects: list[WrittenObject] = []
    false_starts: list[int] = []
    wasted = 0
    while landmark := _LANDMARK.search(text, position):
        opening, position = landmark.span()
        if landmark[0].startswith("<"):  # some chat templates open the reasoning themselves
            start, objects = position, []
            continue
        try:
            fields, position = decoder.raw_decode(text, opening)
            objects.append(WrittenObject(start=opening, end=position, fields=fields))
        except (ValueError, RecursionError) as error:
            false_starts.append(opening)
            wasted += getattr(error, "pos", len(text)) - opening
            if len(false_starts) > MAX_FALSE_STARTS or wasted > MAX_CHARACTERS_IN_FALSE_STARTS:
                raise UnusableReply(MALFORMED) from None
    return Scan(start=start, objects=objects, last_false_start=max(false_starts, default=None))


def _after_thinking(text: str) -> int:
    if not _OPENS_THINKING.match(text):
        return 0
    if closing := _CLOSES_THINKING.search(text):
        return closing.end()
    raise UnusableReply("it ends in the middle of its reasoning")


def _storable(value: Any, *, depth: int) -> Any:
    """A number that PostgreSQL would refuse counts as missing."""
    if depth > MAX_DEPTH:
        raise UnusableReply(f"its JSON is nested more than {MAX_DEPTH} levels deep")
    match value:
        case dict():
            return {storable(key): _storable(item, depth=depth + 1) for key, item in value.items()}
        case list():
            return [_storable(item, depth=depth + 1) for item in value]
        case str():
            return storable(value)
        case float() if not math.isfinite(value):
            return None
        case int() if abs(value) >= 2**63:
            return None
    return value
