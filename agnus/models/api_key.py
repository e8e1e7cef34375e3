import hashlib
import secrets
from base64 import urlsafe_b64encode
from functools import cached_property
from typing import Self

from django.db import models

from agnus.models.reach import EVERYTHING, Reach
from agnus.models.repository import Repository


class Role(models.TextChoices):
    """Each role may do what those before it may."""

    HOOK = "hook"
    CURATOR = "curator"
    ADMIN = "admin"


class ApiKey(models.Model):
    name = models.CharField(max_length=100)
    role = models.CharField(max_length=16, choices=Role)
    prefix = models.CharField(max_length=16, editable=False)
    # A fast hash is enough: the key is 256 random bits, not a password.
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # Kept apart from the list, so that deleting a key's last repository cannot widen it.
    limited = models.BooleanField(default=False, editable=False)
    repositories = models.ManyToManyField(
        Repository, blank=True, help_text="Leave empty for every repository."
    )
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> str:
        """Who did it, in a history."""
        return f"API key {self.name}"

    @property
    def scope(self) -> str:
        if not self.limited:
            return "every repository"
        return ", ".join(map(str, self.repositories.all())) or "no repository"

    @classmethod
    def matching(cls, secret: str) -> Self | None:
        return cls.objects.filter(digest=_digest(secret), revoked=False).first()

    def issue_secret(self, bits: bytes | None = None) -> str:
        """The only time that the secret is known. `bits` are 256 that nobody can guess."""
        secret = f"agnus_{urlsafe_b64encode(bits or secrets.token_bytes(32)).decode().rstrip('=')}"
        self.prefix, self.digest = secret[:10], _digest(secret)
        return secret

    def has_role(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @cached_property
    def reach(self) -> Reach:
        if not self.limited:
            return EVERYTHING
        owners = dict(self.repositories.values_list("pk", "organisation"))
        return Reach(repositories=frozenset(owners), touched=frozenset(owners.values()))

    def visible_repositories(self) -> models.QuerySet[Repository]:
        return self.reach.narrow(Repository.objects.all())


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
