"""What the weekly recalibration stores."""

from django.db import models
from django.db.models import Q

from agnus.models import Organisation, Repository
from agnus.vocabulary import Category, choices

_SCOPE = ["organisation", "repository", "category"]


class Calibration(models.Model):
    """One version of a scope's learned score. A roll-back is a new version, so none is lost."""

    class Status(models.TextChoices):
        IN_FORCE = "in_force", "in force"
        SUPERSEDED = "superseded", "superseded"
        REJECTED = "rejected", "rejected"

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="calibrations")
    # Empty for the whole organisation.
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="calibrations"
    )
    category = models.CharField(max_length=16, choices=choices(Category), blank=True)
    version = models.PositiveIntegerField()

    # These two and the figures are empty in a version that goes back to the plain filter.
    scorer = models.JSONField(null=True, blank=True, help_text="`intercept` and `weights`.")
    threshold = models.FloatField(null=True, blank=True)
    sample_size = models.PositiveIntegerField(default=0, help_text="Labels, older and newer.")
    judged_on = models.PositiveIntegerField(default=0, help_text="The newer labels among them.")
    # At the threshold, on the newer labels.
    precision = models.FloatField(null=True, blank=True)
    recall = models.FloatField(null=True, blank=True)
    recall_bound = models.FloatField(
        null=True, blank=True, help_text="Recall is at least this, with 95% confidence."
    )
    false_positive_rate = models.FloatField(null=True, blank=True)
    ignored_share = models.FloatField(null=True, blank=True)
    posted_share = models.FloatField(null=True, blank=True)
    curve = models.JSONField(default=list, blank=True)  # of `thresholds.Point`
    bins = models.JSONField(default=list, blank=True)  # of `thresholds.Bin`

    status = models.CharField(max_length=16, choices=Status)
    reason = models.TextField()
    pinned = models.BooleanField(default=False, help_text="Recalibration leaves it in force.")
    author = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=[*_SCOPE, "version"], nulls_distinct=False, name="one_of_each_calibration"
            ),
            models.UniqueConstraint(
                fields=_SCOPE,
                condition=Q(status="in_force"),
                nulls_distinct=False,
                name="one_calibration_in_force",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.scope} v{self.version}"

    @property
    def decides(self) -> bool:
        """A score holds nothing back without a bound on its recall."""
        return self.recall_bound is not None

    @property
    def scope(self) -> str:
        name = self.repository.name if self.repository else self.organisation.name
        return f"{name} ({self.category})" if self.category else name

    @property
    def versions(self) -> "models.QuerySet[Calibration]":
        """All of its scope, newest first."""
        return Calibration.objects.filter(
            Q(repository=self.repository_id),
            organisation=self.organisation_id,
            category=self.category,
        )


class Variant(models.Model):
    """How one endpoint did on one category of change, over the whole installation.

    Each recalibration adds a set. A pull request goes by the set that it was first reviewed under.
    """

    endpoint = models.CharField(max_length=100)
    model = models.TextField()
    category = models.CharField(max_length=16, choices=choices(Category))
    reviews = models.PositiveIntegerField()
    labelled = models.PositiveIntegerField(help_text="Its findings that have a label.")
    accepted = models.PositiveIntegerField()
    precision = models.FloatField(null=True, blank=True)
    accepted_per_review = models.FloatField()
    cost_per_review = models.FloatField()
    weight = models.FloatField(default=1, help_text="Multiplies the operator's weight.")
    current = models.BooleanField(default=True, help_text="In the latest set.")
    measured_at = models.DateTimeField(db_index=True)

    class Meta:
        ordering = ["-measured_at", "category", "endpoint"]

    def __str__(self) -> str:
        return f"{self.endpoint} on {self.category}"
