from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.models import StoredFinding

MAX_REASON = 500


class Signal(models.Model):
    """One vote on a finding, or its outcome at merge. A later one never replaces it."""

    class Value(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    class Source(models.TextChoices):
        LINK = "link"
        PAGE = "page"  # a person who was signed in
        REACTION = "reaction"
        COMMAND = "command"
        THREAD = "thread"  # an objection that the reviewer gave in to
        API = "api"
        MERGE = "merge"  # accepted means fixed; rejected means ignored

    class Authority(models.IntegerChoices):
        """Of several signals on one finding, the latest with the highest authority counts."""

        OUTCOME = 0
        UNVERIFIED = 1  # a link, a hook's key, or a person who may only read
        WRITER = 2

    finding = models.ForeignKey(StoredFinding, models.CASCADE, related_name="signals")
    signal = models.CharField(max_length=16, choices=Value)
    source = models.CharField(max_length=16, choices=Source)
    authority = models.SmallIntegerField(choices=Authority)
    voter = models.CharField(max_length=255, blank=True)
    reason = models.CharField(max_length=MAX_REASON, blank=True)
    teaches = models.BooleanField(default=True)
    routing = models.JSONField(default=dict, help_text="What made the finding.")
    key = models.CharField(max_length=64, blank=True, help_text="Its id on the forge.")
    withdrawn = models.BooleanField(default=False, help_text="The reaction was taken back.")
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["finding", "source", "key"], condition=~Q(key=""), name="signalled_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.signal} by {self.voter or self.source}"


def strongest_first(signals: QuerySet[Signal]) -> QuerySet[Signal]:
    """Of those that stand. The first one counts."""
    return signals.filter(withdrawn=False).order_by("-authority", "-given_at", "-pk")
