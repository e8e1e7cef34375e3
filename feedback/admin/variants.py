from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.models import Variant


@admin.register(Variant)
class VariantAdmin(LearningRecordAdmin):
    list_display = ["__str__", "model", "reviews", "accepted", "weight", "current", "measured_at"]
    list_filter = ["current", "category", "endpoint"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("feedback.view_calibration")
