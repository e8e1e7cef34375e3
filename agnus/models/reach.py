"""The one filter by which a person or a key sees some repositories and not others."""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from agnus.models.repository import Organisation, Repository

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True, kw_only=True)
class Reach:
    is_everything: bool = False
    repositories: frozenset[int] = frozenset()
    whole: frozenset[int] = frozenset()  # organisations, of which it holds every repository
    touched: frozenset[int] = frozenset()  # organisations whose rules it may read

    def __bool__(self) -> bool:
        return self.is_everything or bool(self.repositories or self.whole)

    def narrow(self, rows: QuerySet[Row], *, shared: bool = True) -> QuerySet[Row]:
        """Rows of a kind that belongs to no repository are in no reach short of everything.

        What an organisation has of its own is drawn from all its repositories, and takes them all.
        Only a kind that sets `IS_SHARED` takes just one, unless `shared` is off.
        """
        if self.is_everything:
            return rows
        model, fields = rows.model, {each.name for each in rows.model._meta.concrete_fields}
        if issubclass(model, Repository):
            return rows.filter(pk__in=self.repositories)
        if issubclass(model, Organisation):
            return rows.filter(pk__in=self.touched if shared else self.whole)
        if "repository" in fields:
            ours = Q(repository__in=self.repositories)
            if "organisation" in fields:
                is_shared = shared and getattr(model, "IS_SHARED", False)
                ours |= Q(
                    repository=None, organisation__in=self.touched if is_shared else self.whole
                )
            return rows.filter(ours)
        for holder in ("finding", "pull"):
            if holder in fields:
                return rows.filter(**{f"{holder}__repository__in": self.repositories})
        return rows.none()

    def holds(self, row: Any) -> bool:
        return self.is_everything or self.narrow(type(row).objects.filter(pk=row.pk)).exists()


EVERYTHING = Reach(is_everything=True)
