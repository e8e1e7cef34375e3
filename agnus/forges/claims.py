"""Whom a delivery says it is from, read before its signature is checked.

Anyone can send a large body, so it is searched and not parsed. What is found only picks the
secrets to try.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from pydantic import ValidationError

from agnus.errors import BadInput
from agnus.forges import deliveries, shapes
from agnus.forges.values import Claim

# An event may also name a repository within its changes, or within its issue.
MAX_MENTIONS = 3
MAX_OBJECT = 64 * 1024  # a repository takes under 10 KB


class _Repository(shapes.Shape):
    id: shapes.Id
    full_name: shapes.FullName


def claim_of(headers: Mapping[str, str], body: bytes, app_id: str = "") -> Claim:
    """For forges whose payloads follow GitHub's."""
    with suppress(BadInput):
        content = deliveries.payload(headers, body)
        for found in objects_named("repository", content):
            with suppress(ValidationError):
                repository = _Repository.model_validate(found)
                return Claim(forge_id=str(repository.id), name=repository.full_name, app_id=app_id)
        for found in objects_named("organization", content):
            with suppress(ValidationError):
                return Claim(name=shapes.User.model_validate(found).login, app_id=app_id)
    return Claim(app_id=app_id)


def objects_named(key: str, content: bytes) -> Iterator[object]:
    """Within a JSON string quotes are escaped, so nobody's text can pass for a key."""
    start = re.compile(rb'"%s"\s{0,20}:\s{0,20}\{' % key.encode())
    for match in islice(start.finditer(content), MAX_MENTIONS):
        text = content[match.end() - 1 : match.end() + MAX_OBJECT].decode(errors="replace")
        with suppress(ValueError, RecursionError):
            yield json.JSONDecoder().raw_decode(text)[0]
