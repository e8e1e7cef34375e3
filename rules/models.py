from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from agnus.models import Organisation, Repository
from agnus.vocabulary import Category, Severity, choices
from rules.values import RuleContent, RuleStatus, Standard

MAX_AUTHOR = 200
MAX_CAUSE = 1000


class Rule(models.Model):
    """It is a file's if it has a `source_path`, else the curators', and never changes hands.

    Change one through `rules.editing`, which keeps its versions.
    """

    IS_SHARED = True  # an organisation's can be read from each of its repositories

    id = models.CharField(primary_key=True, max_length=120, help_text="What findings cite.")
    key = models.CharField(max_length=120, help_text="Its id in a vault.")
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="rules")
    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="rules"
    )
    overrides = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="overridden_by",
        help_text="The organisation's rule that this one stands in for, while it is active.",
    )
    source_path = models.TextField(blank=True, help_text="The repository's file that holds it.")
    version = models.PositiveIntegerField(default=1)

    statement = models.TextField()
    rationale = models.TextField(blank=True)
    category = models.CharField(max_length=16, choices=choices(Category), default="style")
    severity = models.CharField(max_length=16, choices=choices(Severity), default="warning")
    status = models.CharField(max_length=16, choices=choices(RuleStatus), default="active")
    scope = ArrayField(models.TextField(), default=list, blank=True)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    language = models.CharField(max_length=16, blank=True)
    pattern = models.TextField(blank=True)
    bad_examples = ArrayField(models.TextField(), default=list, blank=True)
    good_examples = ArrayField(models.TextField(), default=list, blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            # Apart, so that a file never takes over a rule that curators own.
            models.UniqueConstraint(
                fields=["repository", "key"],
                condition=Q(source_path=""),
                name="one_key_per_repository",
            ),
            models.UniqueConstraint(
                fields=["repository", "key"], condition=~Q(source_path=""), name="one_key_per_vault"
            ),
            models.UniqueConstraint(
                fields=["organisation", "key"],
                condition=Q(repository=None),
                name="one_key_per_organisation",
            ),
        ]

    def __str__(self) -> str:
        return self.id

    @property
    def content(self) -> RuleContent:
        # It was checked when stored, and a review reads thousands.
        return RuleContent.model_construct(
            statement=self.statement,
            rationale=self.rationale,
            category=Category(self.category),
            severity=Severity(self.severity),
            status=RuleStatus(self.status),
            scope=tuple(self.scope),
            tags=tuple(self.tags),
            language=self.language,
            pattern=self.pattern,
            bad_examples=tuple(self.bad_examples),
            good_examples=tuple(self.good_examples),
        )

    @property
    def standard(self) -> Standard:
        return Standard(
            id=self.id,
            version=str(self.version),
            content=self.content,
            path=self.source_path,
            key=self.key if self.repository_id else "",
            overrides=self.overrides_id or "",
        )

    @property
    def active_overrides(self) -> models.QuerySet["Rule"]:
        return self.overridden_by.filter(status=RuleStatus.ACTIVE)

    @property
    def namesake(self) -> "Rule | None":
        """The rule in force with its key and the other owner: a file, or the curators."""
        same = Rule.objects.filter(repository=self.repository_id, key=self.key).exclude(pk=self.pk)
        return same.filter(status=RuleStatus.ACTIVE).first() if self.repository_id else None

    def adopt(self, content: RuleContent) -> None:
        """Sets the fields, without saving."""
        for name, value in content.model_dump(mode="json").items():
            setattr(self, name, value)


class RuleVersion(models.Model):
    rule = models.ForeignKey(Rule, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    stored_content = models.JSONField()
    author = models.CharField(max_length=MAX_AUTHOR)
    cause = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["rule", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.rule_id}, version {self.number}"

    @property
    def content(self) -> RuleContent:
        return RuleContent.checked(self.stored_content)


class VaultFile(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    path = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "path"], name="one_text_per_vault_file")
        ]

    def __str__(self) -> str:
        return self.path
