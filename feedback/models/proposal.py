from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse

from agnus.models import Organisation, Repository
from feedback.models.backtest import Backtest
from feedback.models.judgement import Judgement
from rules.models import Rule
from rules.values import RuleContent


class AnalysisType(models.TextChoices):
    NEW_RULE = "new_rule"
    IMPROVE_EXISTING = "improve_existing"
    ADJUST_SCOPE = "adjust_scope"


class Proposal(models.Model):
    """A change to the rule corpus, waiting for a curator. `proposals.states` moves it."""

    class Status(models.TextChoices):
        BACKTESTING = "backtesting"
        PENDING = "pending"
        SHADOW = "shadow"  # on trial, and still to be decided
        AWAITING_MERGE = "awaiting_merge"  # approved, but the rule lives in a repository's file
        APPROVED = "approved"
        DISMISSED = "dismissed"
        STALE = "stale"

    UNDECIDED = (Status.BACKTESTING, Status.PENDING, Status.SHADOW)
    UNSETTLED = (*UNDECIDED, Status.AWAITING_MERGE)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    # Empty only for corrections that named no repository.
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="proposals"
    )
    type = models.CharField(max_length=20, choices=AnalysisType)
    rule = models.ForeignKey(Rule, models.CASCADE, null=True, blank=True, related_name="proposals")
    rule_version = models.PositiveIntegerField(null=True, blank=True)
    stored_before = models.JSONField(null=True, blank=True)
    stored_content = models.JSONField()
    explanation = models.TextField(blank=True)
    confidence = models.FloatField(null=True, blank=True)

    # With the corrections that point here, these are its evidence.
    rejections = models.ManyToManyField(Judgement, blank=True, related_name="proposals")
    quotes = models.JSONField(default=list, blank=True, help_text="Each has `source` and `text`.")
    evidence_count = models.PositiveIntegerField(default=0)
    stored_backtest = models.JSONField(null=True, blank=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.BACKTESTING)
    # Counts edits and moves, so that a page opened before one cannot act on what it never showed.
    revision = models.PositiveIntegerField(default=1, db_default=1)
    edited_at = models.DateTimeField(null=True, blank=True)
    # It says what the proposal says, and is in shadow exactly when the proposal is.
    trial_rule = models.ForeignKey(Rule, models.SET_NULL, null=True, blank=True, related_name="+")
    # The one that approval made or changed.
    outcome_rule = models.ForeignKey(Rule, models.SET_NULL, null=True, blank=True, related_name="+")
    patch = models.TextField(blank=True)
    decided_by = models.CharField(max_length=255, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True, help_text="Why it was last dismissed.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-evidence_count", "-created_at"]

    def __str__(self) -> str:
        return str(self.stored_content["statement"])[:100]

    @property
    def content(self) -> RuleContent:
        return RuleContent.model_validate(self.stored_content)

    @property
    def before(self) -> RuleContent | None:
        return RuleContent.model_validate(self.stored_before) if self.stored_before else None

    @property
    def backtest(self) -> Backtest | None:
        return Backtest.model_validate(self.stored_backtest) if self.stored_backtest else None

    @property
    def is_stale(self) -> bool:
        """Its rule has changed, or its repository now has one of its own in that rule's place."""
        if self.rule is None:
            return False
        own = self.rule.active_overrides.filter(repository=self.repository_id)
        return self.rule.version != self.rule_version or own.exists()

    @property
    def only_rewords_a_pattern(self) -> bool:
        """If so, its new statement may claim a check that nothing makes."""
        before, after = self.before, self.content
        if not (before and before.pattern) or before.statement == after.statement:
            return False
        return (before.pattern, before.language) == (after.pattern, after.language)

    @property
    def applied_rule_id(self) -> str | None:
        return self.trial_rule_id if self.status == self.Status.SHADOW else self.outcome_rule_id

    @property
    def page_url(self) -> str:
        path = reverse("admin:feedback_proposal_change", args=[self.pk])
        return f"{settings.AGNUS_BASE_URL}{path}"
