from typing import Any

from django.contrib.admin import ShowFacets
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import strip_tags
from django.utils.safestring import SafeString

from agnus.admin.paginator import LongList
from agnus.admin.sighted import SightedAdmin

MAX_SEARCH_WORDS = 10
# Django would link these whoever is looking, and a curator may not open their pages.
OWNERS_UNLINKED = dict.fromkeys(
    ("organisation", "repository"), lambda html: SafeString(strip_tags(html))
)


class ReadOnlyAdmin(SightedAdmin):
    """For records that Agnus writes and people only read."""

    list_per_page = 50
    readonly_preprocess_fields = OWNERS_UNLINKED
    # Each of a filter's choices would cost a count of the whole table.
    show_facets = ShowFacets.NEVER

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[LongList]:
        return LongList

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def require(self, request: HttpRequest, permission: str) -> None:
        if not request.user.has_perm(permission):
            raise PermissionDenied

    def opened(self, request: HttpRequest, object_id: str) -> Any:
        """The record, for a page of our own. Posting to it takes the right to change records."""
        verb = "change" if request.method == "POST" else "view"
        self.require(request, f"{self.opts.app_label}.{verb}_{self.opts.model_name}")
        if not (row := self.get_object(request, object_id)):
            raise Http404
        return row

    def page(self, request: HttpRequest, row: object, **more: object) -> HttpResponse:
        """The template is named after the model, and so is the record in it."""
        name = str(self.opts.model_name)
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "original": row,
            "title": name.capitalize(),
            name: row,
            "may_curate": self.may_curate(request, row),
            **more,
        }
        return TemplateResponse(request, f"{self.opts.app_label}/{name}.html", context)
