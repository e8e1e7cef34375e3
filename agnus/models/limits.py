from django.db import models
from django.db.models.functions import Now

from agnus.models.job import Job


class SpentToken(models.Model):
    """One use of a rate limit. A bucket with no rows is full."""

    owner = models.TextField()
    bucket = models.TextField()
    back_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["owner", "bucket", "back_at"], name="tokens_by_bucket")]

    def __str__(self) -> str:
        return f"{self.bucket} of {self.owner}"


class EndpointSlot(models.Model):
    """One request's place at a model's endpoint, or in the line for it."""

    ticket = models.UUIDField(unique=True)
    endpoint = models.TextField()
    process = models.UUIDField()
    lane = models.TextField(help_text="Lanes take turns.")
    since = models.DateTimeField(db_default=Now(), help_text="It came, or its lane was served.")
    held = models.BooleanField()
    expires_at = models.DateTimeField(help_text="Put off for as long as its process lives.")

    def __str__(self) -> str:
        return f"{self.lane} at {self.endpoint}"


class ForgeTurn(models.Model):
    """A job that is using an account's allowance, or waiting for it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+", db_index=False)
    account = models.TextField()
    waiting = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "account"], name="one_forge_turn")]

    def __str__(self) -> str:
        return f"job #{self.job_id} on {self.account}"
