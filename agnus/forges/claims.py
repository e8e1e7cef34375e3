"""Whom a delivery says it is from, read before its signature is checked.

Anyone can send a large body, so it is searched and not parsed. What is found only picks the
secrets to try.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from pydantic import ValidationError

from agnus.errors import BadInput
from agnus.forges import deliveries, shapes

# An event may also name a repository within its changes, or within its issue.
MAX_MENTIONS = 3
MAX_OBJECT = 64 * 1024  # a repository takes under 10 KB


@dataclass(frozen=True, kw_only=True)
class Claim:
    forge_id: int | None = None
    name: str = ""  # `owner/name`, or only an owner
    app_id: str = ""


class _Repository(shapes.Shape):
    id: shapes.Id
    full_name: shapes.FullName


def claim_of(headers: Mapping[str, str], body: bytes) -> Claim:
    app_id = deliveries.header(headers, "X-GitHub-Hook-Installation-Target-ID")
    app_id = app_id if app_id.isdecimal() else ""
    with suppress(BadInput):
        content = deliveries.payload(headers, body)
        for found in _objects("repository", content):
            with suppress(ValidationError):
                repository = _Repository.model_validate(found)
                return Claim(forge_id=repository.id, name=repository.full_name, app_id=app_id)
        for found in _objects("organization", content):
            with suppress(ValidationError):
                return Claim(name=shapes.User.model_validate(found).login, app_id=app_id)
    return Claim(app_id=app_id)


def _objects(key: str, content: bytes) -> Iterator[object]:
    """Within a JSON string quotes are escaped, so nobody's text can pass for a key."""
    start = re.compile(rb'"%s"\s{0,20}:\s{0,20}\{' % key.encode())
    for match in islice(start.finditer(content), MAX_MENTIONS):
        text = content[match.end() - 1 : match.end() + MAX_OBJECT].decode(errors="replace")
        with suppress(ValueError, RecursionError):
            yield json.JSONDecoder().raw_decode(text)[0]
