from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from unfold.decorators import display

from agnus import audit
from agnus.admin.read_only import ReadOnlyAdmin
from agnus.jobs import Queue, retry_failed
from agnus.models import Job
from agnus.vocabulary import counted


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
    change_form_outer_before_template = "agnus/job_actions.html"

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A waiting job is work that was promised, and a finished one's key stops a repeat."""
        failed = obj is None or obj.state == Job.State.FAILED
        return failed and bool(super().has_delete_permission(request, obj))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        job = context["original"]
        context["may_retry"] = job.state == Job.State.FAILED and self.has_retry_permission(request)
        pk = job.arguments.get("review_id")
        review = job.repository and job.repository.reviews.filter(pk=pk).first()
        if review and request.user.has_perm("reviews.view_review"):
            context["review"] = review
            context["review_url"] = reverse("review", args=[review.pk])
        return super().render_change_form(request, context, *args, **kwargs)

    @display(description="state", label={"failed": "danger", "done": "success", "running": "info"})
    def shown_state(self, job: Job) -> str:
        return job.state

    @display(description="last error")
    def error(self, job: Job) -> str:
        return job.last_error[:120]

    @admin.action(description="Retry the selected failed jobs", permissions=["retry"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        with transaction.atomic():  # locked, so that a double click is recorded once
            failed = list(jobs.filter(state=Job.State.FAILED).select_for_update())
            retry_failed(Job.objects.filter(pk__in=[job.pk for job in failed]))
            entries = [
                audit.Entry(repository_id=job.repository_id, subject=str(job)) for job in failed
            ]
            audit.record_all("job_retried", entries, actor=request.user.get_username())
        self.message_user(request, f"{counted(len(failed), 'job')} queued again.")

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("agnus.change_job")
