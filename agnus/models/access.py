"""Where people sign in, who they are there, and what they are granted."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from agnus.encryption import EncryptedTextField
from agnus.models.connection import forge_kinds
from agnus.models.repository import Organisation, Repository

OIDC = "oidc"
# How long a provider's word holds. A forge is then asked again; OIDC needs a new sign-in.
FORGE_HOLDS, OIDC_HOLDS = timedelta(minutes=15), timedelta(hours=12)


def provider_kinds() -> list[tuple[str, str]]:
    return [*forge_kinds(), (OIDC, "OpenID Connect")]


class Provider(models.Model):
    """A forge or an OpenID Connect server through which people sign in."""

    name = models.CharField(max_length=40, help_text="On the button: Sign in with …")
    slug = models.SlugField(
        max_length=30, unique=True, help_text="In its callback address and its people's user names."
    )
    kind = models.CharField(max_length=16, choices=provider_kinds)
    url = models.CharField(
        "address", max_length=500, help_text="The forge's, or the OpenID issuer's."
    )
    client_id = models.CharField("client id", max_length=191)
    client_secret = EncryptedTextField()
    scopes = models.CharField(
        max_length=200,
        default="openid profile email",
        help_text="For OpenID Connect. Some providers send groups only with the scope groups.",
    )
    groups_claim = models.CharField(
        max_length=200,
        default="groups",
        help_text="For OpenID Connect. Dots lead into a nested claim.",
    )
    enabled = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]
        verbose_name = "sign-in provider"

    def __str__(self) -> str:
        return self.name

    @property
    def is_forge(self) -> bool:
        return self.kind != OIDC

    @property
    def callback_url(self) -> str:
        return f"{settings.AGNUS_BASE_URL}{reverse('sign-in-callback', args=[self.slug])}"


class Identity(models.Model):
    """A person at a provider, known by its id alone, and what it last said of them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    provider = models.ForeignKey(Provider, models.CASCADE, related_name="identities")
    uid = models.CharField(max_length=255)
    login = models.CharField(max_length=255)
    groups = ArrayField(models.TextField(), default=list, blank=True)
    repositories = ArrayField(models.TextField(), default=list, blank=True)  # by the forge's ids
    token = EncryptedTextField(blank=True)  # theirs at a forge; empty once it is refused
    refresh_token = EncryptedTextField(blank=True)
    checked_at = models.DateTimeField()
    failed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["provider", "uid"], name="one_identity_per_id"),
            models.UniqueConstraint(fields=["provider", "user"], name="one_identity_per_user"),
        ]

    def __str__(self) -> str:
        return f"{self.login} at {self.provider}"

    @property
    def is_current(self) -> bool:
        holds = FORGE_HOLDS if self.provider.is_forge else OIDC_HOLDS
        return self.provider.enabled and timezone.now() < self.checked_at + holds


class Member(models.Model):
    """Marks an account that has only what forges and grants give it.

    It outlasts the grants, so that deleting the last one cannot widen the account.
    """

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="member")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.user)


class Grant(models.Model):
    """A right of one user, or of a provider's group, in some repositories or in all."""

    class Role(models.TextChoices):
        READER = "reader", "read, whatever the forge says"
        CURATOR = "curator", "curate what they can already read"
        BOTH = "reader and curator", "read and curate"
        ADMIN = "admin", "administer the whole installation"

    role = models.CharField(max_length=20, choices=Role)
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="grants")
    provider = models.ForeignKey(Provider, models.CASCADE, null=True, blank=True)
    group = models.CharField(
        max_length=255,
        blank=True,
        help_text="As the provider names it. On a forge: an organisation, or organisation/team.",
    )
    organisation = models.ForeignKey(Organisation, models.CASCADE, null=True, blank=True)
    repository = models.ForeignKey(
        Repository,
        models.CASCADE,
        null=True,
        blank=True,
        help_text="With neither an organisation nor a repository, the grant covers all.",
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=False, provider=None, group="")
                | Q(user=None, provider__isnull=False) & ~Q(group=""),
                name="grant_has_one_holder",
                violation_error_message="Give either a user, or a provider and its group.",
            ),
            models.CheckConstraint(
                condition=Q(organisation=None) | Q(repository=None),
                name="grant_has_one_scope",
                violation_error_message="Give an organisation or a repository, but not both.",
            ),
            models.CheckConstraint(
                condition=~Q(role="admin") | Q(organisation=None, repository=None),
                name="admin_has_no_scope",
                violation_error_message="An administrator cannot be limited.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.holder}: {self.role} of {self.scope}"

    @property
    def holder(self) -> str:
        return str(self.user or f"{self.group} at {self.provider}")

    @property
    def scope(self) -> str:
        return str(self.repository or self.organisation or "everything")
