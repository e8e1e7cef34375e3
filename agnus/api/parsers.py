"""Request bodies."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import IO, Any

from pydantic_core import from_json
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from agnus.errors import TooLarge

# Twice what the files of the largest diff need. Each value costs memory, and a check of its own.
MAX_VALUES = 100_000

_VALUE = re.compile(rb'"[^"]*"?|[\[{]|[^\s"\[\]{},:]+')


class StrictJSONParser(JSONParser):
    """Refuses, by line and column, what `json` lets through: deep nesting and lone surrogates."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read()
        if _has_too_many_values(body):
            raise TooLarge(f"The body has more than {MAX_VALUES:,} keys and values.")
        try:
            return from_json(body.decode("utf-8-sig"), allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from error


def _has_too_many_values(body: bytes) -> bool:
    # With these escapes gone, every quote starts or ends a string.
    values = _VALUE.finditer(body.replace(b"\\\\", b"").replace(b'\\"', b""))
    return any(islice(values, MAX_VALUES, None))
