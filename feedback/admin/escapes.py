from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from unfold.decorators import display

from feedback.admin.learning_records import LearningRecordAdmin
from feedback.models import EscapedBug
from reviews.models import PullRequest

_COLOURS = {"Missed": "danger", "Held back": "warning", "Overruled": "info"}


@admin.register(EscapedBug)
class EscapedBugAdmin(LearningRecordAdmin):
    list_display = [
        *("__str__", "repository", "shown_kind", "why"),
        *("brought_by", "fixed_by", "remark", "created_at"),
    ]
    list_filter = ["kind", "repository"]
    list_select_related = [
        *("repository", "finding"),
        *("pull__repository__connection", "fix__repository__connection"),
    ]
    fields = [
        *("repository", "file", "line", "kind", "why"),
        *("brought_by", "fixed_by", "remark", "correction", "created_at"),
    ]

    @display(description="kind", label=_COLOURS)
    def shown_kind(self, bug: EscapedBug) -> str:
        return bug.get_kind_display()

    @display(description="reason")
    def why(self, bug: EscapedBug) -> str:
        return bug.reason.replace("_", " ") or "-"

    def brought_by(self, bug: EscapedBug) -> str:
        return _on_the_forge(bug.pull)

    def fixed_by(self, bug: EscapedBug) -> str:
        return _on_the_forge(bug.fix)

    @display(description="finding")
    def remark(self, bug: EscapedBug) -> str:
        if not bug.finding:
            return "-"
        page = reverse("admin:reviews_storedfinding_change", args=[bug.finding_id])
        return _link(page, bug.finding.description[:100])


def _on_the_forge(pull: PullRequest) -> str:
    name = f"#{pull.number} {pull.title[:60]}"
    return _link(url, name) if (url := pull.page_url) else name


def _link(url: str, text: str) -> str:
    return format_html('<a class="agnus-link" href="{}">{}</a>', url, text)
