"""Signals, judgements, variants and suppressions, and what all records of learning share."""

from typing import Any

from django.contrib import admin
from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.decorators import display

from agnus.admin.read_only import ReadOnlyAdmin
from feedback.memory.suppressions import lift
from feedback.models import Judgement, Signal, Suppression, Variant
from feedback.models.signal import strongest_first


class LearningRecordAdmin(ReadOnlyAdmin):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with its repository: alone, it would leave its effect standing."""
        own_pages = f"{self.opts.app_label}_{self.opts.model_name}_"
        page = request.resolver_match.url_name if request.resolver_match else None
        alone = (page or "").startswith(own_pages)
        return not alone and super().has_delete_permission(request, obj)


@admin.register(Signal)
class SignalAdmin(LearningRecordAdmin):
    list_display = ["finding", "signal", "source", "voter", "reason", "teaches", "given_at"]
    list_filter = ["signal", "source", "teaches", "finding__repository"]
    list_select_related = ["finding"]
    ordering = ["-id"]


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
        rows: QuerySet[Judgement] = super().get_queryset(request)
        return rows.annotate(given_reason=Subquery(signals.values("reason")[:1]))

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


@admin.register(Variant)
class VariantAdmin(LearningRecordAdmin):
    list_display = ["__str__", "model", "reviews", "accepted", "weight", "current", "measured_at"]
    list_filter = ["current", "category", "endpoint"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("feedback.view_calibration")


@admin.register(Suppression)
class SuppressionAdmin(LearningRecordAdmin):
    list_display = [
        "__str__",
        "repository",
        "scope",
        "kind",
        "rejections",
        "times_applied",
        "state",
    ]
    list_filter = ["kind", "repository"]
    list_select_related = ["repository"]
    actions = ["lift_selected"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Suppression]:
        in_force_first = F("lifted_at").desc(nulls_first=True)
        # A subquery is run for one page's rows, where a join would group them all.
        causes = Suppression.causes.through.objects.filter(suppression=OuterRef("pk"))
        count = causes.values(count=Func("pk", function="count"))
        counted: QuerySet[Suppression] = super().get_queryset(request).annotate(cause_count=count)
        return counted.order_by(in_force_first, "-times_applied", "-pk")

    @display(description="rejections", ordering="cause_count")
    def rejections(self, suppression: Any) -> int:
        return int(suppression.cause_count)

    @display(label={"in force": "warning"})
    def state(self, suppression: Suppression) -> str:
        return "lifted" if suppression.lifted_at else "in force"

    def has_lift_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("feedback.change_suppression")

    @admin.action(description="Lift the selected suppressions", permissions=["lift"])
    def lift_selected(self, request: HttpRequest, suppressions: QuerySet[Suppression]) -> None:
        count = lift(suppressions, request.user.get_username())
        self.message_user(request, f"{count} lifted. Such remarks will be posted again.")

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        suppression = self.opened(request, object_id)
        if request.method == "POST":
            self.lift_selected(request, Suppression.objects.filter(pk=suppression.pk))
            return redirect("admin:feedback_suppression_changelist")
        causes = suppression.causes.select_related("finding__pull__repository")
        return self.page(request, suppression, causes=causes)
