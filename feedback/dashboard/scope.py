"""The repository and the days that a page, or one of its rows, is about."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

from django import forms
from django.contrib.admin.utils import quote
from django.db.models import Model, QuerySet
from django.urls import reverse
from django.utils import timezone

from agnus.models import Reach, Repository

DEFAULT_PERIOD = "30"
PERIODS = {
    "7": "Last 7 days",
    "30": "Last 30 days",
    "90": "Last 90 days",
    "365": "Last 365 days",
    "all": "All time",
}

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True, kw_only=True)
class Link:
    model: type[Model]
    url: str


def rows_of(model: type[Model], **filters: object) -> Link:
    """A filter that is None is left out."""
    query = urlencode({name: value for name, value in filters.items() if value is not None})
    return Link(model=model, url=f"{_list_of(model)}?{query}")


def page_of(row: Model) -> Link:
    name = f"admin:{row._meta.app_label}_{row._meta.model_name}_change"
    return Link(model=type(row), url=reverse(name, args=[quote(row.pk)]))


@cache
def _list_of(model: type[Model]) -> str:
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


@dataclass(frozen=True, kw_only=True)
class Scope:
    reach: Reach
    repository: Repository | None = None
    since: date | None = None
    before: date | None = None

    def of(self, repository: Repository) -> Self:
        return replace(self, repository=repository)

    def undated(self) -> Self:
        return replace(self, since=None, before=None)

    def select(self, model: type[Row], dated_by: str = "created_at") -> QuerySet[Row]:
        return self.reach.narrow(model._default_manager.filter(**self._lookups(dated_by)))

    def link(
        self, model: type[Model], dated_by: str = "created_at", through: str = "", **filters: object
    ) -> Link:
        """To the rows that `select` gives, narrowed by the filters."""
        return rows_of(model, **self._lookups(dated_by, through), **filters)

    def _lookups(self, dated_by: str, through: str = "") -> dict[str, Any]:
        days = {f"{dated_by}__gte": self.since, f"{dated_by}__lt": self.before}
        times = {name: datetime.combine(day, time(), UTC) for name, day in days.items() if day}
        return times | (
            {f"{through}repository__id__exact": self.repository.pk} if self.repository else {}
        )


class ScopeForm(forms.Form):
    repository = forms.CharField(required=False)
    period = forms.CharField(required=False)

    def __init__(self, sent: Any, reach: Reach) -> None:
        super().__init__(sent)
        self._reach = reach

    def clean_repository(self) -> Repository | None:
        if not (name := self.cleaned_data["repository"]):
            return None
        if found := self._reach.narrow(Repository.objects.filter(name__iexact=name)).first():
            return found
        raise forms.ValidationError(f"There is no repository named {name}.")

    def clean_period(self) -> str:
        if (period := self.cleaned_data["period"].lower() or DEFAULT_PERIOD) not in PERIODS:
            raise forms.ValidationError(f"The period must be one of: {', '.join(PERIODS)}.")
        return str(period)

    def scope(self) -> Scope:
        period, today = self.cleaned_data["period"], timezone.now().date()
        since = None if period == "all" else today - timedelta(days=int(period) - 1)
        return Scope(reach=self._reach, repository=self.cleaned_data["repository"], since=since)
