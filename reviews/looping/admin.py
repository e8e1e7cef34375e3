from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from unfold.decorators import display

from agnus.admin.read_only import ReadOnlyAdmin
from reviews.models import Loop


@admin.register(Loop)
class LoopAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "standing", "created_at"]
    list_filter = ["status", "repository"]
    list_select_related = ["repository", "pull__repository"]
    fields = readonly_fields = ["repository", "status", "reason", "reviews", "still_open"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the count of rounds would start again

    def get_queryset(self, request: HttpRequest) -> QuerySet[Loop]:
        return Loop.objects.defer("stored_state", "stored_state_before")

    @display(description="status", label={"passed": "success", "escalated": "danger"})
    def standing(self, loop: Loop) -> str:
        return loop.status

    def reason(self, loop: Loop) -> str:
        return loop.state.reason or "-"

    def reviews(self, loop: Loop) -> str:
        summaries = {each.number: each.summary for each in loop.state.rounds}
        rows = (
            (
                reverse("admin:reviews_review_change", args=[each.review_id]),
                each,
                summaries.get(each.number, "no result"),
            )
            for each in loop.rounds.all()
        )
        return format_html_join("", '<p><a class="text-primary-600" href="{}">{}</a>: {}</p>', rows)

    def still_open(self, loop: Loop) -> str:
        rows = ((b.finding.place, b.standing, b.finding.description) for b in loop.state.blockers)
        return format_html_join("", "<p><code>{}</code> ({}) {}</p>", rows) or "-"
