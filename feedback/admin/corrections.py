from typing import Any

from django.contrib import admin
from django.contrib.postgres.search import SearchQuery
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.decorators import display

from feedback.admin.decisions import DecidingAdmin
from feedback.models import Correction
from feedback.models.correction import WORDS
from feedback.proposals.decisions import dismiss_correction


class RuleFilter(admin.SimpleListFilter):
    """Reached from the dashboard: there are too many rules to offer them all."""

    title = parameter_name = "rule"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(rule, rule)] if (rule := request.GET.get("rule")) else []

    def queryset(self, request: HttpRequest, rows: QuerySet[Correction]) -> QuerySet[Correction]:
        return rows.filter(matched_rule_ids__contains=[self.value()])


@admin.register(Correction)
class CorrectionAdmin(DecidingAdmin):
    list_display = ["__str__", "repository", "state", "analysis_type", "outcome", "created_at"]
    list_filter = ["status", "analysis_type", RuleFilter, "repository"]
    list_select_related = ["repository"]
    search_fields = ["context", "candidate_statement"]
    search_help_text = "Words of the context or statement"
    actions = ["dismiss"]

    def get_search_results(
        self, request: HttpRequest, rows: QuerySet[Correction], text: str
    ) -> tuple[QuerySet[Correction], bool]:
        """By word, which an index can answer."""
        if text:
            wanted = SearchQuery(text, config="english", search_type="websearch")
            rows = rows.alias(words=WORDS).filter(words=wanted)
        return rows, False

    @display(description="status", label={"pending": "warning", "approved": "success"})
    def state(self, correction: Correction) -> str:
        return correction.status

    def outcome(self, correction: Correction) -> str:
        return (correction.note or correction.candidate_statement or "Not analysed yet.")[:140]

    @admin.action(description="Dismiss the selected corrections", permissions=["decide"])
    def dismiss(self, request: HttpRequest, corrections: QuerySet[Correction]) -> None:
        self.decide_each(request, corrections, dismiss_correction, "dismissed")

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        correction: Correction = self.opened(request, object_id)
        if request.method != "POST":
            return self.page(request, correction)
        self.decide_each(request, [correction], dismiss_correction, "correction dismissed")
        if correction.proposal_id:
            return redirect("admin:feedback_proposal_change", correction.proposal_id)
        return redirect(request.path)
