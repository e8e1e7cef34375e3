"""Gitignore-style path patterns. One that would silently match nothing is refused."""

import re
from functools import lru_cache
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

_FAULTS = {
    # Between double quotes, YAML has already turned the `\n` of `docs\new` into a control code.
    r"[\\\x00-\x1f\x7f\x85\xa0\u2028\u2029]": "has a backslash or a line break. "
    "Write paths with forward slashes, one pattern to a list item",
    r"\[[^\]/]*(/|$)": "has a [ that is never closed",
    r"\{.*,.*\}|, |,\*": "lists several patterns. Give each its own list item",
    r"^\^|\$$|\(.*\|.*\)": "looks like a regular expression. Write it as in .gitignore",
    r"(^!?|/)\.\.(/|$)|//|/\.(/|$)|^!?[A-Za-z]:/": "is not a path from the repository's root",
    r"^#|^!?[./]?$": "matches nothing",
    # Matching takes time to the power of the number of wildcards.
    r"((?<!\*)\*+[^*/]+){3}\*|(\*\*[^*]+(\*[^*]+)*){3}\*\*": "has more than three * in one name, "
    "or more than three **",
}


def _checked(written: str) -> str:
    pattern = re.sub(r"^(!?)\./", r"\1/", written)
    for sign, fault in _FAULTS.items():
        if re.search(sign, pattern):
            raise ValueError(f"The pattern {written!r} {fault}")
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error) as error:
        raise ValueError(f"The pattern {written!r} is malformed") from error
    return pattern


PathPattern = Annotated[str, Field(max_length=300), AfterValidator(_checked)]


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _compiled(patterns).match_file(path)


@lru_cache(maxsize=256)
def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def is_path_pattern(written: str) -> bool:
    """For files of other tools, such as CODEOWNERS, whose bad lines are passed over as git does."""
    try:
        _PATTERN.validate_python(written)
    except ValidationError:
        return False
    return not written.startswith(("#", "!"))


_PATTERN: TypeAdapter[str] = TypeAdapter(PathPattern)
