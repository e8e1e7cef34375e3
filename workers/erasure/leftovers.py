"""Where a word still stands after an erasure."""

from collections import Counter
from collections.abc import Iterator

from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import models

from agnus.encryption import EncryptedTextField
from agnus.repositories.erase import as_word


def occurrences(word: str) -> Counter[str]:
    """How many rows hold the word, in each text or JSON column that is not encrypted."""
    found: Counter[str] = Counter()
    for model, field in _text_columns():
        rows = model._base_manager.filter(**{f"{field}__iregex": as_word(word)})
        found[f"{model._meta.label}.{field}"] = rows.count()
    return +found


def _text_columns() -> Iterator[tuple[type[models.Model], str]]:
    textual = (models.CharField, models.TextField, models.JSONField, ArrayField)
    for model in apps.get_models():
        for field in model._meta.local_concrete_fields:  # a proxy has none
            if isinstance(field, textual) and not isinstance(field, EncryptedTextField):
                yield model, field.name
