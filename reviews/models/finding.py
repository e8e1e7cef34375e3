from dataclasses import fields

from django.db import models
from pydantic import TypeAdapter

from agnus.models import Repository
from agnus.vocabulary import Category, Severity, choices
from reviews.core.finding import Finding, Source
from reviews.models.pull_request import PullRequest
from reviews.models.review import Review

_FINDING = TypeAdapter(Finding)
FINDING_FIELDS = [field.name for field in fields(Finding)]


class StoredFinding(models.Model):
    """One finding through all the reviews of its pull request. It has each field of `Finding`."""

    class State(models.TextChoices):
        OPEN = "open"
        RESOLVED = "resolved"
        SUPPRESSED = "suppressed"

    class Comment(models.TextChoices):
        NONE = "none"
        DUE = "due"
        # Set before the write: the forge may have it, so look before posting again.
        ATTEMPTED = "attempted"
        POSTED = "posted"

    id = models.UUIDField(primary_key=True, editable=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="findings")
    # Empty for a dry run, and for a diff sent by API.
    pull = models.ForeignKey(
        PullRequest, models.CASCADE, null=True, blank=True, related_name="findings"
    )
    review = models.ForeignKey(Review, models.CASCADE, related_name="findings")  # the first

    file = models.TextField()
    line = models.PositiveIntegerField()
    end_line = models.PositiveIntegerField(null=True, blank=True)
    severity = models.CharField(max_length=16, choices=choices(Severity))
    category = models.CharField(max_length=16, choices=choices(Category))
    description = models.TextField()
    suggestion = models.TextField(null=True, blank=True)  # noqa: DJ001
    replacement = models.TextField(null=True, blank=True)  # noqa: DJ001
    evidence = models.TextField(null=True, blank=True)  # noqa: DJ001
    related_file = models.TextField(blank=True, default="", db_default="")
    related_line = models.PositiveIntegerField(default=0, db_default=0)
    confidence = models.FloatField(null=True, blank=True)
    source = models.CharField(max_length=16, choices=choices(Source))
    rule_id = models.TextField(null=True, blank=True)  # noqa: DJ001
    curated = models.BooleanField(default=False)
    code = models.TextField(blank=True)
    occurrence = models.PositiveIntegerField(default=0)
    twins = models.PositiveIntegerField(default=0)
    surroundings = models.CharField(max_length=16, blank=True)
    fingerprint = models.CharField(max_length=64)
    signature = models.CharField(max_length=64)
    inline = models.BooleanField(default=False)
    dismissed_by = models.CharField(max_length=255, blank=True)
    score = models.FloatField(null=True, blank=True, help_text="Its calibrated chance.")
    posting_probability = models.FloatField(default=1, help_text="Below 1 for a near miss.")

    state = models.CharField(max_length=16, choices=State)
    reason = models.CharField(max_length=32, blank=True, help_text="Why it was suppressed.")
    detail = models.TextField(blank=True)
    resolved_in = models.CharField(max_length=64, blank=True)
    caught_at = models.DateTimeField(
        null=True, blank=True, help_text="If it was serious: when it was merged as fixed."
    )
    shown = models.BooleanField(default=False, help_text="Posted inline or in the summary.")
    comment = models.CharField(max_length=16, choices=Comment, default=Comment.NONE)
    comment_id = models.CharField(max_length=100, null=True, blank=True)  # noqa: DJ001
    # The standing that its comment on the forge shows.
    comment_shows = models.CharField(max_length=300, default=State.OPEN.value)
    # For each of its two vote links: when it was last opened, and the signal that this made.
    links_opened = models.JSONField(default=dict, db_default={}, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "finding"
        indexes = [
            models.Index(
                fields=["rule_id", "created_at"],
                condition=models.Q(curated=True),
                name="findings_by_rule",
            ),
            models.Index(
                fields=["caught_at"],
                condition=models.Q(caught_at__isnull=False),
                name="findings_caught",
            ),
            # Admin's order and filters, so that a list is paged without reading its rows.
            models.Index(
                fields=["created_at", "id"],
                include=["repository", "state", "shown", "severity", "source", "category"],
                name="findings_listed",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def finding(self) -> Finding:
        return _FINDING.validate_python({name: getattr(self, name) for name in FINDING_FIELDS})

    @property
    def short_id(self) -> str:
        """Enough to name it within its pull request."""
        return self.pk.hex[:7]

    @property
    def standing(self) -> str:
        """What its comment should say of it."""
        dismissed = self.dismissed_by and self.state == self.State.OPEN
        return f"dismissed by {self.dismissed_by}" if dismissed else self.state
