from typing import TYPE_CHECKING

from django.db import models

from agnus.limits.forge_pace import forge_of
from agnus.models import Repository
from reviews.core.report import Status

if TYPE_CHECKING:
    from reviews.models.review import Review


class PullRequest(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="pulls")
    number = models.PositiveIntegerField()
    title = models.TextField(blank=True)
    author = models.CharField(max_length=255, blank=True)
    open = models.BooleanField(default=True)
    merge_commit = models.CharField(max_length=64, blank=True, default="", db_default="")
    # The review that its findings are up to date with.
    latest_review = models.ForeignKey(
        "reviews.Review", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    summary_comment_id = models.CharField(max_length=100, null=True, blank=True)  # noqa: DJ001
    # Set before the summary is first posted: from then on, one may exist that we have no id for.
    summary_attempted = models.BooleanField(default=False)
    # The mode that the forge was last brought in line with, and the last commit given a status.
    mode = models.CharField(max_length=16, blank=True, default="", db_default="")
    status_sha = models.CharField(max_length=64, blank=True, default="", db_default="")
    paused_by = models.CharField(max_length=255, blank=True, default="", db_default="")
    pause_changed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["merge_commit"], name="pulls_by_merge")]
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="one_pull_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def live_reviews(self) -> "models.QuerySet[Review]":
        """Those that speak for it, the newest first."""
        return self.reviews.filter(dry_run=False).exclude(status=Status.SUPERSEDED)

    @property
    def page_url(self) -> str:
        """On the forge. Empty once the connection is gone."""
        if not self.repository.connection:
            return ""
        with forge_of(self.repository.connection) as forge:
            return forge.pull_url(self.repository.path, self.number)

    @property
    def lock_name(self) -> str:
        return f"pull:{self.pk}"
