from django.db import models

from agnus.models import Repository
from feedback.scoring.values import IGNORED_WEIGHT
from reviews.models import StoredFinding


class Outcome(models.TextChoices):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    IGNORED = "ignored"


class Judgement(models.Model):
    """What all the signals on one finding come to."""

    finding = models.OneToOneField(
        StoredFinding, models.CASCADE, primary_key=True, related_name="judgement"
    )
    # Copied from the finding, so that counting needs no join.
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="judgements")
    signature = models.CharField(max_length=64)
    confidence = models.FloatField(null=True, blank=True)
    rule_id = models.TextField(blank=True, help_text="Only of a curated rule.")

    outcome = models.CharField(
        max_length=16, choices=Outcome, blank=True, help_text="As metrics count it."
    )
    lesson = models.CharField(
        max_length=16, choices=Outcome, blank=True, help_text="From the signals that may teach."
    )
    reason = models.TextField(blank=True)
    lifted = models.BooleanField(default=False, help_text="A curator set this rejection aside.")
    freshness = models.FloatField(default=1, help_text="Falls from 1 as it ages.")
    embedded_with = models.TextField(blank=True)
    judged_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "signature"], name="judgements_by_signature"),
            models.Index(fields=["repository", "lesson"], name="judgements_by_lesson"),
            # Admin's order and filters, so that a list is paged without reading its rows.
            models.Index(
                fields=["judged_at", "finding"],
                include=["repository", "outcome"],
                name="judgements_listed",
            ),
            models.Index(
                fields=["judged_at"],
                include=["rule_id", "outcome"],
                condition=~models.Q(rule_id=""),
                name="judgements_of_rules",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.finding}: {self.outcome}"

    @property
    def weight(self) -> float:
        """Its say in whether a remark is dismissed."""
        return self.freshness * (IGNORED_WEIGHT if self.lesson == Outcome.IGNORED else 1)
