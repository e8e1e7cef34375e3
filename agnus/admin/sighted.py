"""Admin pages that show each person only what is within their sight."""

from typing import Any

from django.contrib.admin import FieldListFilter, RelatedFieldListFilter
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from agnus.access.sight import sight_of
from agnus.models import Organisation, Repository


class SightedAdmin(ModelAdmin):
    """Every admin derives from this. A POST finds only the rows that its sender curates."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        sight = sight_of(request.user)
        reach = sight.reads if request.method in ("GET", "HEAD") else sight.curates
        return reach.narrow(super().get_queryset(request))

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Django would look for the row first, and so tell anyone whether it exists."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return super().history_view(request, *args, **kwargs)

    def may_curate(self, request: HttpRequest, row: object) -> bool:
        allowed = request.user.has_perm(f"{self.opts.app_label}.change_{self.opts.model_name}")
        return allowed and (row is None or sight_of(request.user).curates.holds(row))


class OwnerFilter(RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        owners = sight_of(request.user).reads.narrow(field.related_model.objects.all())
        return list(owners.values_list("pk", "name"))


FieldListFilter.register(
    lambda field: field.related_model in (Organisation, Repository), OwnerFilter, take_priority=True
)
