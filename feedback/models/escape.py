from django.db import models

from agnus.models import Repository
from feedback.models.correction import Correction
from reviews.models import PullRequest, StoredFinding


class EscapedBug(models.Model):
    """A bug that a reviewed pull request brought, and that a later one fixed."""

    class Kind(models.TextChoices):
        MISSED = "missed", "Missed"
        HELD_BACK = "held_back", "Held back"
        OVERRULED = "overruled", "Overruled"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="escaped_bugs")
    pull = models.ForeignKey(PullRequest, models.CASCADE, related_name="escaped_bugs")
    fix = models.OneToOneField(PullRequest, models.CASCADE, related_name="fixed_bug")
    file = models.TextField()
    line = models.PositiveIntegerField(help_text="As it was reviewed.")
    kind = models.CharField(max_length=16, choices=Kind)
    reason = models.CharField(
        max_length=32, blank=True, help_text="Why it was held back, or how it was overruled."
    )
    finding = models.ForeignKey(
        StoredFinding, models.SET_NULL, null=True, blank=True, related_name="escaped_bugs"
    )
    # The code is kept only there. An agent's fix makes none.
    correction = models.ForeignKey(
        Correction, models.SET_NULL, null=True, blank=True, related_name="escaped_bugs"
    )
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            # A fix that is merged into several branches is still of one bug.
            models.UniqueConstraint(fields=["pull", "file", "line"], name="one_escape_per_place")
        ]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
