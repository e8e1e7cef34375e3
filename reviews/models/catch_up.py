from django.db import models

from agnus.models import Repository


class CatchUp(models.Model):
    """How far a repository's pull requests have been checked for missed webhooks."""

    repository = models.OneToOneField(
        Repository, models.CASCADE, primary_key=True, related_name="catch_up"
    )
    watched_since = models.DateTimeField(help_text="When it was connected, or last seen off.")
    read_until = models.DateTimeField()
    tried_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.repository}, until {self.read_until}"
