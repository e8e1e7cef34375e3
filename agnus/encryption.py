"""Encryption at rest, under a key derived from `SECRET_KEY`."""

import hmac
from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models

if TYPE_CHECKING:
    _TextField = models.TextField[str, str]
else:
    _TextField = models.TextField


def _cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = (hmac.digest(str(secret).encode(), b"agnus.encryption", "sha256") for secret in secrets)
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])


class EncryptedTextField(_TextField):
    """Plain text in Python, ciphertext in the database. It cannot be searched."""

    def get_prep_value(self, value: Any) -> Any:
        return _cipher().encrypt(value.encode()).decode() if value else value

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        return _cipher().decrypt(value).decode() if value else value


def encrypt_again() -> None:
    """Put every encrypted value under the current key. Call it in a transaction."""
    for model in apps.get_models():
        for field in model._meta.local_fields:  # a proxy has none
            if isinstance(field, EncryptedTextField):
                rows = model._base_manager.exclude(**{field.name: ""})
                for row in rows.only(field.name).select_for_update().iterator(chunk_size=10):
                    row.save(update_fields=[field.name])
