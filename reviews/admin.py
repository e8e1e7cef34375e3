from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from unfold.decorators import display

from agnus.admin.read_only import MAX_SEARCH_WORDS, ReadOnlyAdmin
from agnus.models import Repository
from reviews.models import Loop, Override, Review, StoredFinding

_COLOURS = {
    "pass": "success",
    "fail": "danger",
    "failed": "danger",
    "incomplete": "warning",
    "advisory": "warning",
}


class DurationFilter(admin.SimpleListFilter):
    title, parameter_name = "time taken", "took"
    BANDS = {
        "0-30": "Under 30 s",
        "30-60": "30 to 60 s",
        "60-120": "1 to 2 min",
        "120-300": "2 to 5 min",
        "300-": "5 min or more",
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(self.BANDS.items())

    def queryset(self, request: HttpRequest, reviews: QuerySet[Review]) -> QuerySet[Review]:
        if not (band := self.value()):
            return reviews
        if band not in self.BANDS:
            raise IncorrectLookupParameters
        for bound, seconds in zip(("gte", "lt"), band.split("-"), strict=True):
            if seconds not in ("", "0"):
                limit = F("created_at") + timedelta(seconds=int(seconds))
                reviews = reviews.filter(**{f"finished_at__{bound}": limit})
        return reviews


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "outcome", "short_summary", "took", "spent", "created_at"]
    list_filter = ["status", "verdict", "dry_run", DurationFilter, "repository"]
    list_select_related = ["repository__organisation", "pull__repository"]
    search_fields = ["=repository__name", "^head_sha"]
    search_help_text = "owner/name, or the start of a commit"

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # later pushes build on it, even after a pull request is reopened

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        return super().get_queryset(request).defer(*Review.BULKY_FIELDS)

    def get_search_results(
        self, request: HttpRequest, reviews: QuerySet[Review], text: str
    ) -> tuple[QuerySet[Review], bool]:
        """Django's own search would join the two tables, and could then use no index."""
        for word in text.split()[:MAX_SEARCH_WORDS]:
            named = list(Repository.objects.filter(name__iexact=word))
            reviews = reviews.filter(Q(repository__in=named) | Q(head_sha__startswith=word.lower()))
        return reviews, False

    @display(label=_COLOURS)
    def outcome(self, review: Review) -> str:
        return review.outcome

    @display(description="summary")
    def short_summary(self, review: Review) -> str:
        return review.shown_summary[:100]

    @display(description="cost", ordering="cost")
    def spent(self, review: Review) -> str | None:
        """Telling a free review from one of unknown cost would mean reading its whole result."""
        return f"{review.cost:.4f}" if review.cost else None

    def took(self, review: Review) -> str | None:
        end = review.finished_at
        return f"{(end - review.created_at).total_seconds():.0f} s" if end else None

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        return redirect("review", self.opened(request, object_id).pk)


@admin.register(Override)
class OverrideAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "author", "reason", "created_at"]
    list_select_related = ["pull__repository"]
    ordering = ["-pk"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        is_repository = lookup == "pull__repository__id__exact"
        return is_repository or super().lookup_allowed(lookup, value, request)


@admin.register(StoredFinding)
class FindingAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "repository", "severity", "state", "reason", "remark", "created_at"]
    list_filter = ["state", "shown", "severity", "source", "category", "repository"]
    list_select_related = ["repository"]
    ordering = ["-created_at"]
    # Any other order would sort the whole table. The filters serve those columns.
    sortable_by = ["created_at"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # it would be posted again, and its dismissal forgotten

    def remark(self, row: StoredFinding) -> str:
        return row.description[:100]


@admin.register(Loop)
class LoopAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "standing", "created_at"]
    list_filter = ["status", "repository"]
    list_select_related = ["repository", "pull__repository"]
    fields = readonly_fields = ["repository", "status", "reason", "reviews", "still_open"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the count of rounds would start again

    def get_queryset(self, request: HttpRequest) -> QuerySet[Loop]:
        return super().get_queryset(request).defer("stored_state", "stored_state_before")

    @display(description="status", label={"passed": "success", "escalated": "danger"})
    def standing(self, loop: Loop) -> str:
        return loop.status

    def reason(self, loop: Loop) -> str:
        return loop.state.reason or "-"

    def reviews(self, loop: Loop) -> str:
        summaries = {each.number: each.summary for each in loop.state.rounds}
        rows = (
            (
                reverse("review", args=[each.review_id]),
                each,
                summaries.get(each.number, "no result"),
            )
            for each in loop.rounds.all()
        )
        return format_html_join("", '<p><a class="text-primary-600" href="{}">{}</a>: {}</p>', rows)

    def still_open(self, loop: Loop) -> str:
        rows = ((b.finding.place, b.standing, b.finding.description) for b in loop.state.blockers)
        return format_html_join("", "<p><code>{}</code> ({}) {}</p>", rows) or "-"
