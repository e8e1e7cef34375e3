"""Writes that are counted, for the report of an erasure."""

from collections import Counter
from typing import Any

from django.db.models import Model, QuerySet


class Tally:
    def __init__(self) -> None:
        self._changed: set[tuple[str, object]] = set()  # a row that changes twice counts once
        self._deleted: Counter[str] = Counter()

    @property
    def by_model(self) -> Counter[str]:
        return Counter(label for label, _ in self._changed) + self._deleted

    def update(self, rows: QuerySet[Any], **values: object) -> None:
        label = rows.model._meta.label
        self._changed.update((label, pk) for pk in rows.values_list("pk", flat=True))
        rows.update(**values)

    def change(self, row: Model, **values: object) -> None:
        if any(getattr(row, name) != value for name, value in values.items()):
            for name, value in values.items():
                setattr(row, name, value)
            row.save(update_fields=values)
            self._changed.add((row._meta.label, row.pk))

    def delete(self, rows: QuerySet[Any]) -> None:
        self._deleted.update(rows.delete()[1])
