from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from unfold.decorators import display

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.models import Judgement, Signal
from feedback.models.signal import strongest_first


@admin.register(Judgement)
class JudgementAdmin(LearningRecordAdmin):
    list_display = ["finding", "repository", "shown_outcome", "remark", "why", "judged_at"]
    list_filter = ["outcome", "judged_at", "finding__created_at", "finding__shown", "repository"]
    list_select_related = ["finding", "repository"]
    fields = ["finding", "repository", "remark", "outcome", "lesson", "why", "judged_at"]
    ordering = ["-judged_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Judgement]:
        # A judgement keeps only a reason that may teach, and a public link's may not.
        signals = strongest_first(Signal.objects.filter(finding=OuterRef("pk")))
        return Judgement.objects.annotate(given_reason=Subquery(signals.values("reason")[:1]))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("reviews.view_storedfinding")

    @display(description="outcome", label={"accepted": "success", "rejected": "danger"})
    def shown_outcome(self, judgement: Judgement) -> str:
        return judgement.outcome or "dry run"

    @display(description="reason")
    def why(self, judgement: Judgement) -> str | None:
        return getattr(judgement, "given_reason", "") or judgement.reason or None

    def remark(self, judgement: Judgement) -> str:
        return judgement.finding.description[:100]
