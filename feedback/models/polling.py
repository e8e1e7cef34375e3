from django.db import models

from reviews.models import PullRequest


class PollTurn(models.Model):
    """When a pull request's reactions were last read. The longest wait goes first."""

    pull = models.OneToOneField(PullRequest, models.CASCADE, primary_key=True, related_name="turn")
    polled_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.pull)
