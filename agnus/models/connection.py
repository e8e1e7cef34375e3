from django.conf import settings
from django.db import models
from django.db.models.functions import Lower

from agnus.encryption import EncryptedTextField
from agnus.forges.values import ForgeKind
from agnus.vocabulary import choices


def forge_kinds() -> list[tuple[str, str]]:
    """A function, so that a new forge needs no migration."""
    return choices(ForgeKind)


class Connection(models.Model):
    """Our access to one repository, or to all of one owner's or group's, on a forge."""

    kind = models.CharField("forge", max_length=16, choices=forge_kinds)
    base_url = models.CharField(max_length=500)
    target = models.CharField(max_length=255, help_text="The path of a repository or a group.")
    account = models.CharField(max_length=255, help_text="The login that Agnus posts under.")
    token = EncryptedTextField(blank=True)
    app_id = models.CharField(max_length=64, blank=True)
    private_key = EncryptedTextField(blank=True)
    webhook_secret = EncryptedTextField()
    webhook_fault = models.TextField(blank=True, default="", db_default="")
    # For the repositories that a subgroup gains. Those of a whole owner follow its organisation.
    mode_of_new = models.CharField(max_length=16, blank=True, default="", db_default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("base_url", Lower("target"), name="one_connection_per_target")
        ]
        # For finding a webhook's secret.
        indexes = [
            models.Index(Lower("target"), name="connections_by_target"),
            models.Index(
                fields=["app_id", "id"], condition=~models.Q(app_id=""), name="connections_by_app"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.base_url}/{self.target}"

    @property
    def owner(self) -> str:
        return self.target.partition("/")[0]

    @property
    def quota(self) -> str:
        """Whose calls the forge counts together: an account's, or an App installation's."""
        installation = f" on {self.owner}" if self.app_id else ""
        return f"{self.account}{installation} at {self.base_url}".lower()

    @property
    def webhook_url(self) -> str:
        return f"{settings.AGNUS_BASE_URL}/api/webhooks/{self.kind}"

    def covers(self, path: str) -> bool:
        return f"{path.lower()}/".startswith(f"{self.target.lower()}/")

    def is_above(self, path: str) -> bool:
        """Whether it is a group's or an owner's, with this repository in it."""
        return path.lower().startswith(f"{self.target.lower()}/")

    def is_our_account(self, login: str) -> bool:
        return login.lower() == self.account.lower()
