from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Upper

from agnus.errors import BadInput
from agnus.models.connection import Connection
from agnus.vocabulary import REPOSITORY_PATH

REPOSITORY_NAME = RegexValidator(
    rf"^{REPOSITORY_PATH}(@[\w.:-]+)?\Z",
    "A repository is named owner/name, or group/subgroup/name.",
)


class Mode(models.TextChoices):
    OFF = "off", "off: review nothing"
    SILENT = "silent", "silent: review and store, post nothing"
    ADVISORY = "advisory", "advisory: post, but never fail the status"
    BLOCKING = "blocking", "blocking: blockers fail the status"


class Organisation(models.Model):
    """The first part of a repository's path, on whichever forge."""

    name = models.CharField(max_length=100)
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.BLOCKING)
    # The keys of .agnus.yml that it sets, and the dotted keys that a repository cannot change.
    settings = models.JSONField(default=dict, db_default={}, blank=True)
    locked = models.JSONField(default=list, db_default=[], blank=True)
    monthly_tokens = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Its budget. Leave empty for the installation's default."
    )
    monthly_cost = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0)], help_text="Its budget in money."
    )

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Upper("name"), name="unique_organisation_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_budget(self) -> bool:
        return (self.monthly_tokens, self.monthly_cost) != (None, None)

    @classmethod
    def owning(cls, repository_name: str, **if_new: object) -> Self:
        owner = repository_name.partition("/")[0]
        return cls.objects.get_or_create(name__iexact=owner, defaults={"name": owner, **if_new})[0]


class Repository(models.Model):
    # Its path on the forge. Where another forge's repository has that path, `@host` follows.
    name = models.CharField(max_length=400, validators=[REPOSITORY_NAME])
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="repositories")
    connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, blank=True, related_name="repositories"
    )
    # The one that it had when another repository took its name. It may only have been renamed.
    former_connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # These two say which repository it is, and outlast its name and its connection.
    base_url = models.CharField(max_length=500, blank=True, default="", db_default="")
    forge_id = models.CharField(max_length=100, null=True, blank=True, db_index=True)  # noqa: DJ001
    default_branch = models.TextField(blank=True)
    private = models.BooleanField(default=True)
    mode = models.CharField(
        max_length=16, choices=Mode, blank=True, help_text="Leave empty to follow the organisation."
    )
    precision_threshold = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="From 0 to 1. Leave empty for the default; .agnus.yml overrides it.",
    )
    review_drafts = models.BooleanField(default=False)
    # What its default branch's .agnus.yml set when it was last read, to show to people.
    file_settings = models.JSONField(default=dict, db_default={}, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "repositories"
        constraints = [
            models.UniqueConstraint(
                Upper("name"),
                name="unique_repository_name",
                violation_error_message="A repository with this name exists.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, name: str) -> Self:
        if repository := cls.objects.filter(name__iexact=name).first():
            return repository
        raise BadInput(f"There is no repository named {name}.")

    @staticmethod
    def at(path: str) -> models.Q:
        """Those with this path, on any forge."""
        return models.Q(name__iexact=path) | models.Q(name__istartswith=f"{path}@")

    @property
    def path(self) -> str:
        """What its forge calls it."""
        return self.name.partition("@")[0]

    @property
    def effective_mode(self) -> Mode:
        return Mode(self.mode or self.organisation.mode)

    @property
    def posts(self) -> bool:
        return self.effective_mode in (Mode.ADVISORY, Mode.BLOCKING)


class ErasedRepository(models.Model):
    """Keeps its owner's connection from adding it again. The forge's id is all that is left."""

    base_url = models.CharField(max_length=500)
    forge_id = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base_url", "forge_id"], name="erased_once")]

    def __str__(self) -> str:
        return f"{self.forge_id} on {self.base_url}"
