from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from agnus import audit
from agnus.admin.forms import EditingAdmin
from agnus.models import Mode, Organisation, Repository
from agnus.repositories.erase import erase_repository


class ModeFilter(admin.SimpleListFilter):
    """By the mode in force, which may be the organisation's."""

    title, parameter_name = "mode", "mode__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(mode, mode) for mode in Mode.values]

    def queryset(self, request: HttpRequest, rows: QuerySet[Repository]) -> QuerySet[Repository]:
        mode = self.value()
        return rows.filter(Q(mode=mode) | Q(mode="", organisation__mode=mode)) if mode else rows


@admin.register(Repository)
class RepositoryAdmin(EditingAdmin):
    change_form_outer_before_template = "agnus/repository_notice.html"
    list_before_template = "agnus/repositories_notice.html"
    list_display = ["name", "mode_in_force", "private", "connection", "reviews", "settings"]
    list_filter = [ModeFilter, "organisation"]
    list_select_related = ["organisation", "connection"]
    search_fields = ["name"]
    fields = ["name", "mode", "precision_threshold", "review_drafts", "connection", "private"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["connection", "private", "name"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields if obj else self.fields[:-2]

    def save_model(self, request: HttpRequest, obj: Repository, form: Any, change: bool) -> None:
        obj.organisation = Organisation.owning(obj.name)
        obj.save()
        actor = request.user.get_username()
        audit.record_settings(obj, form.initial, actor=actor, created=not change)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Django would list each review and finding, and ask for the right to delete each kind.
        names = [f"{each}, with all its reviews, rules and feedback, for good" for each in objs]
        return names, {"repositories": len(names)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Repository) -> None:
        erase_repository(obj, actor=request.user.get_username())

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Repository]) -> None:
        for repository in queryset:
            self.delete_model(request, repository)

    @admin.display(description="mode")
    def mode_in_force(self, repository: Repository) -> str:
        return repository.effective_mode.value

    def settings(self, repository: Repository) -> str:
        return format_html('<a href="{}">Settings</a>', reverse("settings", args=[repository.pk]))

    def reviews(self, repository: Repository) -> str:
        page = reverse("admin:reviews_review_changelist")
        return format_html('<a href="{}?repository__id__exact={}">Reviews</a>', page, repository.pk)
