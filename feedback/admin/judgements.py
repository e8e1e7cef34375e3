from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.decorators import display

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.models import Judgement


@admin.register(Judgement)
class JudgementAdmin(LearningRecordAdmin):
    list_display = ["finding", "repository", "shown_outcome", "remark", "reason", "judged_at"]
    list_filter = ["outcome", "judged_at", "finding__created_at", "finding__shown", "repository"]
    list_select_related = ["finding", "repository"]
    fields = ["finding", "repository", "remark", "outcome", "lesson", "reason", "judged_at"]
    ordering = ["-judged_at"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("reviews.view_storedfinding")

    @display(description="outcome", label={"accepted": "success", "rejected": "danger"})
    def shown_outcome(self, judgement: Judgement) -> str:
        return judgement.outcome

    def remark(self, judgement: Judgement) -> str:
        return judgement.finding.description[:100]
