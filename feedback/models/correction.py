from uuid import uuid4

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models

from agnus.models import Repository
from feedback.models.proposal import AnalysisType, Proposal

WORDS = SearchVector("context", "candidate_statement", config="english")


class Correction(models.Model):
    """Code as it was first written, and as a developer put it right. Secrets in it are masked."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        DISMISSED = "dismissed"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="corrections"
    )
    original_diff = models.TextField()
    corrected_diff = models.TextField()
    file_paths = models.JSONField(default=list, blank=True)
    pr_number = models.PositiveIntegerField(null=True, blank=True)
    context = models.TextField(blank=True)
    evaluation_ids = models.JSONField(default=list, blank=True, help_text="Ids of our findings.")
    sent_by = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, unique=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    created_at = models.DateTimeField(auto_now_add=True)

    # The analysis fills in the rest.
    analysed = models.BooleanField(default=False)
    note = models.TextField(blank=True, help_text="Why it waits, or led to no proposal.")
    proposal = models.ForeignKey(
        Proposal, models.SET_NULL, null=True, blank=True, related_name="corrections"
    )
    analysis_type = models.CharField(max_length=20, choices=AnalysisType, blank=True)
    matched_rule_ids = models.JSONField(default=list, blank=True)
    candidate_statement = models.TextField(blank=True)
    confidence = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(
                fields=["repository", "created_at"],
                condition=models.Q(analysed=False, status="pending"),
                name="corrections_to_analyse",
            ),
            # Admin's order and filters, so that a list is paged without reading its rows.
            models.Index(
                fields=["created_at", "id"],
                include=["repository", "status", "analysis_type"],
                name="corrections_listed",
            ),
            GinIndex(WORDS, name="corrections_by_word"),
        ]

    def __str__(self) -> str:
        return f"Correction of {', '.join(self.file_paths[:2]) or 'code'}"
