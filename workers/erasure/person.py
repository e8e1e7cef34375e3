"""How a person is recognised in what is stored."""

import re
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet

from agnus.errors import BadInput
from agnus.repositories.erase import ERASED, as_word

_LOGIN = re.compile(r"[\w.@+-]{1,150}(\[bot\])?")


def checked_login(given: str) -> str:
    login = given.strip().removeprefix("@")
    if not _LOGIN.fullmatch(login):
        raise BadInput(f"{given[:200]!r} is not a login on a forge or an admin user's name.")
    return login


@dataclass(frozen=True, kw_only=True)
class Person:
    login: str

    @property
    def mention(self) -> str:
        """A pattern for their login anywhere in a text."""
        return as_word(self.login)

    def signature(self, prefix: str = "") -> str:
        """A pattern for a field that names them. A personal API key often bears their name."""
        return rf"^{prefix}(API key )?{re.escape(self.login)}$"

    def is_named_by(self, name: str) -> bool:
        return bool(re.match(self.signature(), name, re.IGNORECASE))

    def rows(self, model: type[Model], field: str) -> QuerySet[Any]:
        """Those whose field names them."""
        return model._base_manager.filter(**{f"{field}__iregex": self.signature()})

    def unnamed(self, text: str) -> str:
        return re.sub(self.mention, ERASED, text, flags=re.IGNORECASE)
