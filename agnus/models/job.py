from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now


class Jobs(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


class Job(models.Model):
    """Work that must happen. Its times come from the database's clock, which all workers share."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    name = models.CharField(max_length=64)
    arguments = models.JSONField(default=dict)
    # Empty for a job that serves them all.
    repository = models.ForeignKey(
        "agnus.Repository", models.CASCADE, null=True, blank=True, related_name="jobs"
    )
    queue = models.CharField(max_length=32)
    key = models.CharField(max_length=200, blank=True, help_text="Only one job has a given key.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    failures = models.PositiveIntegerField(default=0)
    postponements = models.PositiveIntegerField(default=0)
    lost_leases = models.PositiveIntegerField(default=0)
    run_after = models.DateTimeField(db_default=Now())
    dispatched_at = models.DateTimeField(null=True, blank=True)
    lease_token = models.UUIDField(null=True, blank=True)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    lock = models.CharField(max_length=200, blank=True, help_text="Held by one running job.")
    outcome = models.TextField(blank=True)
    last_error = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = Jobs.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=~Q(key=""), name="one_job_per_key"),
            models.UniqueConstraint(
                fields=["lock"], condition=Q(state="running") & ~Q(lock=""), name="one_lock_holder"
            ),
        ]
        indexes = [
            models.Index(
                fields=["state", "run_after"], condition=~Q(state="done"), name="unfinished_jobs"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} #{self.pk}"
