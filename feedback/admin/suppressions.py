from typing import Any

from django.contrib import admin
from django.db.models import F, Func, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.decorators import display

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.memory.suppressions import lift
from feedback.models import Suppression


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
        counted = Suppression.objects.annotate(cause_count=count)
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
        may_lift = self.has_lift_permission(request)
        return self.page(request, suppression, causes=causes, may_lift=may_lift)
