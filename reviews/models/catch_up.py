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
    changed_at = models.DateTimeField(null=True, blank=True)  # by its owner's list of activity

    def __str__(self) -> str:
        return f"{self.repository}, until {self.read_until}"

    @property
    def is_behind(self) -> bool:
        return bool(self.changed_at and self.changed_at > self.read_until)
