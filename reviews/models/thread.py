"""What a team wrote itself: its review threads, and a record of what has been read for rules."""

from django.db import models

from agnus.models import Repository


class ReviewThread(models.Model):
    """An inline remark by a person with write access, imported from the forge."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="threads")
    pr_number = models.PositiveIntegerField()
    comment_id = models.CharField(max_length=100, help_text="The forge's id of its first comment.")
    path = models.TextField()
    author = models.CharField(max_length=255)
    remark = models.TextField()
    replies = models.JSONField(default=list, help_text="Each has `author` and `text`.")
    merged = models.BooleanField(default=False)
    # Empty where the forge does not say.
    resolved = models.BooleanField(null=True)
    outdated = models.BooleanField(null=True)
    created_at = models.DateTimeField(help_text="When the remark was made.")

    class Meta:
        ordering = ["-created_at", "-comment_id"]
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "comment_id"], name="one_thread_per_comment"
            )
        ]

    def __str__(self) -> str:
        return f"{self.repository}#{self.pr_number} {self.path}"


class StudiedText(models.Model):
    """A remark or a part of a guide that the model has read for rules, and need not read again."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="studied_texts")
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "digest"], name="one_study_per_text")
        ]

    def __str__(self) -> str:
        return self.digest
