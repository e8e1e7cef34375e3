from django.db import models

from agnus.models.job import Job


class Allowance(models.Model):
    """How much of a rate limit is spent. No row means that nothing is."""

    name = models.TextField(primary_key=True)
    full_at = models.DateTimeField(help_text="When all that was spent has been earned back.")

    def __str__(self) -> str:
        return self.name


class EndpointSlot(models.Model):
    """One request's place at a model's endpoint, or in the line for it."""

    id = models.UUIDField(primary_key=True)
    endpoint = models.TextField()
    process = models.UUIDField()
    lane = models.TextField(help_text="Lanes take turns.")
    turn = models.BigIntegerField()
    held = models.BooleanField()
    expires_at = models.DateTimeField(help_text="Put off for as long as its process lives.")

    def __str__(self) -> str:
        return f"{self.lane} at {self.endpoint}"


class ForgeCall(models.Model):
    """One call by an account that has a rate limit."""

    account = models.TextField()
    made_at = models.DateTimeField()
    write = models.BooleanField()
    background = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["account", "made_at"])]

    def __str__(self) -> str:
        return f"{self.account} at {self.made_at}"


class ForgePause(models.Model):
    """The forge has asked this account to make no calls for a while."""

    account = models.TextField(primary_key=True)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.account


class ForgeTurn(models.Model):
    """A job that is using an account's allowance, or waiting for it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+", db_index=False)
    account = models.TextField()
    waiting = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "account"], name="one_forge_turn")]

    def __str__(self) -> str:
        return f"job #{self.job_id} on {self.account}"
