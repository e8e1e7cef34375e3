"""The built-in patterns. Those that are off by default have the status `draft`."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import yaml

from agnus.errors import BadInput
from agnus.vocabulary import Category, Severity
from rules.values import RuleContent, RuleStatus, Standard

PREFIX = "agnus/"
PATTERNS = Path(__file__).parent / "patterns"
STARTER = Path(__file__).parent / "coding-standards.md"

_ONLY_BUILT_IN = (
    "Remove it from this list. To turn off an organisation's rule here, a curator overrides it "
    "with the scope `!*`. Any other rule is retired in admin, or in its file."
)


def built_in(enable: Sequence[str] = (), disable: Sequence[str] = ()) -> list[Standard]:
    """Those that are on. `disable` wins over `enable`."""
    on = {each.id for each in library() if each.content.status is RuleStatus.ACTIVE}
    on = (on | set(map(_known, enable))) - set(map(_known, disable))
    return [
        replace(each, content=each.content.model_copy(update={"status": RuleStatus.ACTIVE}))
        for each in library()
        if each.id in on
    ]


@cache
def library() -> tuple[Standard, ...]:
    return tuple(map(_read, sorted(PATTERNS.glob("*.md"))))


def _read(file: Path) -> Standard:
    """Unchecked, as every `agnus review` waits for it. A test reads the same files as a vault."""
    keys = next(yaml.load_all(file.read_bytes(), yaml.CSafeLoader))
    name = keys.pop("id")
    keys |= {key: tuple(value) for key, value in keys.items() if isinstance(value, list)}
    for key, kind in (("category", Category), ("severity", Severity), ("status", RuleStatus)):
        if key in keys:
            keys[key] = kind(keys[key])
    content = RuleContent.model_construct(**keys)
    return Standard(id=PREFIX + name, version=content.digest(), content=content, curated=False)


def _known(written: str) -> str:
    ids = [each.id for each in library()]
    if (wanted := PREFIX + written.strip().lower().removeprefix(PREFIX)) in ids:
        return wanted
    close = get_close_matches(wanted[:100], ids, n=1, cutoff=0.8)
    hint = f"Did you mean {close[0]}?" if close else _ONLY_BUILT_IN
    raise BadInput(f"There is no built-in rule {written[:100]!r}. {hint}")
