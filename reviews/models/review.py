from dataclasses import replace
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.urls import reverse
from pydantic import TypeAdapter

from agnus.config import ReviewSettings
from agnus.encryption import EncryptedTextField
from agnus.models import Mode, Repository
from agnus.vocabulary import choices
from reviews.core.finding import Finding, Source
from reviews.core.report import ReviewOutline, ReviewReport, Status, report_of
from reviews.core.result import Result, Verdict
from reviews.models.pull_request import PullRequest

_RESULT = TypeAdapter(Result)


class Review(models.Model):
    BULKY_FIELDS = ("submission", "diff", "stored_result")

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="reviews")
    pull = models.ForeignKey(
        PullRequest, models.CASCADE, null=True, blank=True, related_name="reviews"
    )
    head_sha = models.CharField(max_length=64, blank=True)  # blank: whichever is current
    base_sha = models.CharField(max_length=64, blank=True)  # the base branch's tip, when reviewed
    base_ref = models.TextField(blank=True)
    pushed_by = models.CharField(max_length=255, blank=True, default="", db_default="")
    # Who added the label that is to skip it, if that brought this review.
    labelled_by = models.CharField(max_length=255, blank=True, default="", db_default="")
    requested = models.BooleanField(default=False, help_text="Asked for, not brought by a push.")
    dry_run = models.BooleanField(default=False)
    status = models.CharField(max_length=16, choices=choices(Status), default=Status.QUEUED.value)
    verdict = models.CharField(max_length=16, choices=choices(Verdict), blank=True)
    summary = models.TextField(blank=True)
    # A diff sent by API, secrets and all, until a worker has reviewed and masked it.
    submission = EncryptedTextField(blank=True)
    diff = models.TextField(blank=True)
    stored_result = models.JSONField(null=True, blank=True)
    # Its own column, so that sums and lists need not read the whole result.
    cost = models.GeneratedField(
        expression=Cast(KT("stored_result__receipt__cost"), models.FloatField()),
        output_field=models.FloatField(null=True),
        db_persist=True,
        null=True,
    )
    data_tags = models.JSONField(default=list, blank=True)
    stored_settings = models.JSONField(default=dict, blank=True)  # those that it ran under
    # The pull request's latest review when the result was worked out.
    based_on = models.UUIDField(null=True, blank=True)
    recorded = models.BooleanField(default=False, help_text="Its findings have their own rows.")
    status_pending = models.BooleanField(default=False, help_text="The forge may show pending.")
    model_waits = models.PositiveIntegerField(default=0, db_default=0)  # for it to come back
    retry_at = models.DateTimeField(null=True, blank=True, help_text="When it is taken up again.")
    finishes = models.UUIDField(null=True, blank=True)  # the incomplete review that it takes up
    request_key = models.CharField(max_length=64, blank=True, default="", db_default="")
    request_digest = models.CharField(max_length=64, blank=True, default="", db_default="")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["repository", "-created_at"], name="reviews_by_repository"),
            models.Index(
                fields=["head_sha"], opclasses=["varchar_pattern_ops"], name="reviews_by_head"
            ),
            # Admin's order and filters, so that a list is paged without reading its rows.
            models.Index(
                fields=["created_at", "id"],
                include=["repository", "status", "verdict", "dry_run", "finished_at"],
                name="reviews_listed",
            ),
            models.Index(
                fields=["retry_at"], condition=Q(retry_at__isnull=False), name="reviews_to_retry"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "request_key"],
                condition=~Q(request_key=""),
                name="one_review_per_request_key",
            )
        ]

    def __str__(self) -> str:
        return f"{self.pull} at {self.head_sha[:7]}" if self.pull else f"{self.repository}, a diff"

    @property
    def result(self) -> Result | None:
        return _RESULT.validate_python(self.stored_result) if self.stored_result else None

    @result.setter
    def result(self, result: Result) -> None:
        self.stored_result = _RESULT.dump_python(result, mode="json")

    @property
    def review_settings(self) -> ReviewSettings:
        return ReviewSettings.model_validate(self.stored_settings)

    def routing_of(self, finding: Finding) -> dict[str, str | None]:
        """What made one of its findings."""
        path = {"source": finding.source, "rule_id": finding.rule_id, "model": None}
        if finding.source is Source.MODEL and (result := self.result):
            receipt, kind = result.receipt, result.receipt.classification
            path |= {"model": receipt.model, "endpoint": receipt.endpoint}
            path |= {"category": kind.category, "tier": kind.tier} if kind else {}
        return path

    @property
    def outcome(self) -> str:
        if self.status != Status.DONE:
            return self.status
        enforced = not self.pull_id or self.repository.effective_mode is Mode.BLOCKING
        return self.verdict if enforced or self.verdict != Verdict.FAIL else "advisory"

    @property
    def shown_summary(self) -> str:
        is_advisory = self.outcome == "advisory"
        return self.summary.replace("blocking", "serious") if is_advisory else self.summary

    @property
    def page_url(self) -> str:
        return f"{settings.AGNUS_BASE_URL}{reverse('review', args=[self.pk])}"

    def update(self, **values: object) -> None:
        """Write these fields and no others."""
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=["stored_result" if name == "result" else name for name in values])

    def outline(self) -> ReviewOutline:
        return ReviewOutline(
            id=self.id,
            repository=self.repository.name,
            pr_number=self.pull.number if self.pull else None,
            head_sha=self.head_sha or None,
            dry_run=self.dry_run,
            status=Status(self.status),
            verdict=Verdict(self.verdict) if self.verdict else None,
            summary=self.summary,
            created_at=self.created_at,
        )

    def report(self) -> ReviewReport:
        return report_of(self.outline(), self.shown_result())

    def shown_result(self) -> Result | None:
        """With the answers that were given on its head since."""
        if not (self.recorded and (result := self.result)):
            return None
        if not self.pull or self.dry_run:
            return result
        notes = tuple(each.note for each in self.pull.answers.filter(head_sha=self.head_sha))
        return replace(result, receipt=replace(result.receipt, answers=notes))
