"""Reading and exporting the audit log."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.postgres.search import SearchQuery
from django.db.models import Q, QuerySet
from django.http import HttpRequest, StreamingHttpResponse

from agnus.access.sight import sight_of
from agnus.admin.read_only import MAX_SEARCH_WORDS, ReadOnlyAdmin
from agnus.admin.spreadsheets import Row, csv_download
from agnus.models import AuditEvent, AuditName, Repository
from agnus.models.audit_event import WORDS

BATCH = 1000
_COLUMNS = ("id", "at", "kind", "actor", "repository", "subject", "details")
_ACCESS_KINDS = [
    f"{thing}_{change}"
    for thing in ("key", "connection")
    for change in ("created", "changed", "revoked", "deleted")
]


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        """Hops through the index from each kind to the next. DISTINCT would read every event."""
        kinds, found = AuditEvent.objects.order_by("kind").values_list("kind", flat=True), [""]
        while kind := kinds.filter(kind__gt=found[-1]).first():
            found.append(kind)
        return [(kind, kind) for kind in found[1:]]

    def queryset(self, request: HttpRequest, events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return events.filter(kind=kind) if (kind := self.value()) else events


class RepositoryFilter(admin.SimpleListFilter):
    title = parameter_name = "repository"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in Repository.objects.values_list("name", flat=True)]

    def queryset(self, request: HttpRequest, events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        if not self.value():
            return events
        if not (chosen := Repository.objects.filter(name=self.value()).first()):
            return events.none()
        # Stored events cannot be changed, and some name their repositories only in their details.
        within = Q(details__limited_to__contains=[chosen.pk])
        if chosen.connection_id:
            within |= Q(details__connection=chosen.connection_id)
        unfiled = events.filter(within, repository_number=None, kind__in=_ACCESS_KINDS)
        found = list(unfiled.values_list("pk", flat=True))
        return events.filter(Q(repository_number=chosen.pk) | Q(pk__in=found))


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnlyAdmin):
    list_display = ["at", "kind", "actor", "repository", "subject", "summary"]
    fields = ["at", "kind", "actor", "repository", "subject", "summary"]
    list_filter = [KindFilter, "at", RepositoryFilter]
    search_fields = ["actor", "subject", "details"]
    search_help_text = "Actor, subject, or whole words of the details"
    actions = ["export"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEvent]:
        return sight_of(request.user).reads.narrow(AuditEvent.with_names())

    def get_search_results(
        self, request: HttpRequest, events: QuerySet[AuditEvent], text: str
    ) -> tuple[QuerySet[AuditEvent], bool]:
        """The names are looked up first, so that an index can answer each condition."""
        events = events.alias(words=WORDS)
        for word in text.split()[:MAX_SEARCH_WORDS]:
            names = list(
                AuditName.objects.filter(text__icontains=word).values_list("pk", flat=True)
            )
            in_details = Q(words=SearchQuery(word, config="simple"))
            events = events.filter(
                Q(actor_number__in=names) | Q(subject_number__in=names) | in_details
            )
        return events, False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def actor(self, event: Any) -> str:
        return str(event.actor)

    def repository(self, event: Any) -> str:
        return str(event.repository)

    def subject(self, event: Any) -> str:
        return str(event.subject)

    @admin.display(description="details")
    def summary(self, event: AuditEvent) -> str:
        details = _with_names(event.details).items()
        return ", ".join(f"{name}: {json.dumps(value)}" for name, value in details)

    @admin.action(description="Export the selected events as CSV", permissions=["view"])
    def export(self, request: HttpRequest, events: QuerySet[AuditEvent]) -> StreamingHttpResponse:
        return csv_download("audit-log", _COLUMNS, _rows(events))


def _with_names(details: dict[str, Any]) -> dict[str, Any]:
    """A key's scope is stored as numbers, so that a name can be erased."""
    if not (scope := details.get("limited_to")):
        return details
    names = dict(Repository.objects.filter(pk__in=scope).values_list("pk", "name"))
    return details | {"limited_to": [names.get(each, f"erased #{each}") for each in scope]}


def _rows(events: QuerySet[AuditEvent]) -> Iterator[Row]:
    rows, last = events.order_by("id").values_list(*_COLUMNS), 0
    while batch := list(rows.filter(id__gt=last)[:BATCH]):
        for number, at, *names, details in batch:
            yield [number, at.isoformat(), *names, json.dumps(_with_names(details))]
        last = batch[-1][0]
