from django.db import models

from agnus.models import Repository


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
