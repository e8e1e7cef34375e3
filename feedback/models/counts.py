from django.db import models

from agnus.models import Repository


class DailyCount(models.Model):
    """A part of one repository's counts for one day, in UTC. Only sums of these rows mean anything.

    Triggers on reviews, findings and judgements add a row for each change, in its transaction. They
    never update one, so writers neither wait for each other nor deadlock.
    """

    UNDER = ("under_30s", "under_60s", "under_120s", "under_300s")
    MEASURES = (
        *("reviews", "incomplete", "cost", "timed", "seconds", *UNDER),
        *("comments", "signalled", "accepted", "rejected", "ignored"),
    )

    # Erasing a repository's findings adds rows here, so a trigger deletes these, last of all.
    repository = models.ForeignKey(
        Repository, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    day = models.DateField(db_index=True)

    # By the day that the review was asked for. Dry runs are left out.
    reviews = models.IntegerField(db_default=0)  # done
    incomplete = models.IntegerField(db_default=0)
    cost = models.FloatField(db_default=0)
    timed = models.IntegerField(db_default=0)  # done, with a time of finishing
    seconds = models.FloatField(db_default=0)
    under_30s = models.IntegerField(db_default=0)
    under_60s = models.IntegerField(db_default=0)
    under_120s = models.IntegerField(db_default=0)
    under_300s = models.IntegerField(db_default=0)
    # By the day of the finding.
    comments = models.IntegerField(db_default=0)
    signalled = models.IntegerField(db_default=0)
    # By the day of the deciding signal.
    accepted = models.IntegerField(db_default=0)
    rejected = models.IntegerField(db_default=0)
    ignored = models.IntegerField(db_default=0)

    class Meta:
        indexes = [models.Index(fields=["repository", "day"], name="counts_by_repository")]

    def __str__(self) -> str:
        return f"{self.repository_id} on {self.day}"


class ConfidenceCount(models.Model):
    """A part of one day's judgements in one band of confidence, kept as `DailyCount` is."""

    MEASURES = ("accepted", "rejected", "ignored")
    UNSCORED = -1

    repository = models.ForeignKey(
        Repository, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    day = models.DateField()
    tenth = models.SmallIntegerField(help_text="From 0 to 9, or UNSCORED.")

    accepted = models.IntegerField()
    rejected = models.IntegerField()
    ignored = models.IntegerField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["repository", "day"], name="confidence_by_repository")]

    def __str__(self) -> str:
        return f"{self.repository_id} on {self.day}, tenth {self.tenth}"
