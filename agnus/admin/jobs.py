from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.decorators import display

from agnus.admin.read_only import ReadOnlyAdmin
from agnus.jobs import Queue, retry_failed
from agnus.models import Job
from agnus.plurals import counted


class QueueFilter(admin.SimpleListFilter):
    """Django's own would read every job to learn the queues' names."""

    title = parameter_name = "queue"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(queue.value, queue.value) for queue in Queue]

    def queryset(self, request: HttpRequest, jobs: QuerySet[Job]) -> QuerySet[Job]:
        return jobs.filter(queue=self.value()) if self.value() else jobs


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "shown_state", "created_at", "failures", "lost_leases", "error"]
    list_filter = ["state", QueueFilter]
    exclude = ["lease_token"]
    ordering = ["-id"]
    actions = ["retry"]

    @display(description="state", label={"failed": "danger", "done": "success", "running": "info"})
    def shown_state(self, job: Job) -> str:
        return job.state

    @display(description="last error")
    def error(self, job: Job) -> str:
        return job.last_error[:120]

    @admin.action(description="Retry the selected failed jobs", permissions=["retry"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, f"{counted(retry_failed(jobs), 'job')} queued again.")

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("agnus.change_job")
