from django.contrib.postgres.fields import ArrayField
from django.db import models


class Observation(models.Model):
    """A part of a counter or histogram of `/metrics`. Only sums of these rows mean anything.

    Triggers add rows when a review ends and when a model call does. They never update one, so
    workers do not wait for each other. Nothing refers to a repository, so nothing is ever erased.
    """

    metric = models.TextField()
    labels = ArrayField(models.TextField())
    at_most = models.FloatField(null=True, help_text="For a histogram: no value here is larger.")
    count = models.BigIntegerField()
    # A sum of floats depends on their order, and Prometheus takes the least drop for a restart.
    total = models.DecimalField(max_digits=30, decimal_places=9)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.metric} {self.labels}"


class Heartbeat(models.Model):
    """When a scheduler last finished a sweep. There is one row."""

    at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.at.isoformat()
