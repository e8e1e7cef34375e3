from django.db import models

from reviews.models.pull_request import PullRequest


class Override(models.Model):
    """A person's word that one head may merge, whatever its review says."""

    pull = models.ForeignKey(PullRequest, models.CASCADE, related_name="overrides")
    head_sha = models.CharField(max_length=64, db_index=True)
    author = models.CharField(max_length=255)
    reason = models.TextField()
    is_skip = models.BooleanField(default=False, db_default=False)  # which a secret still fails
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pull", "head_sha"], name="one_override_per_head")
        ]

    def __str__(self) -> str:
        return f"{self.pull} at {self.head_sha[:7]}"
