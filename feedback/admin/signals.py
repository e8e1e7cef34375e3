from django.contrib import admin

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.models import Signal


@admin.register(Signal)
class SignalAdmin(LearningRecordAdmin):
    list_display = ["finding", "signal", "source", "voter", "reason", "teaches", "given_at"]
    list_filter = ["signal", "source", "teaches", "finding__repository"]
    list_select_related = ["finding"]
    ordering = ["-id"]
