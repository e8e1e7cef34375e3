from django.db import models
from django.db.models.functions import Lower

from agnus.encryption import EncryptedTextField
from agnus.forges.values import ForgeKind
from agnus.vocabulary import choices


class Connection(models.Model):
    """Our access to one repository, or to all of one owner's, on a forge."""

    kind = models.CharField("forge", max_length=16, choices=choices(ForgeKind))
    base_url = models.CharField(max_length=500)
    target = models.CharField(max_length=255, help_text="owner, or owner/name")
    account = models.CharField(max_length=255, help_text="The login that Agnus posts under.")
    token = EncryptedTextField(blank=True)
    app_id = models.CharField(max_length=64, blank=True)
    private_key = EncryptedTextField(blank=True)
    webhook_secret = EncryptedTextField()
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

    def covers(self, repository_name: str) -> bool:
        name = repository_name.lower()
        return self.target.lower() in (name, name.partition("/")[0])

    def is_our_account(self, login: str) -> bool:
        return login.lower() == self.account.lower()
