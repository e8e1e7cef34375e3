"""What the set-up page stores."""

from django.db import models

from agnus.encryption import EncryptedTextField


class StoredEndpoint(models.Model):
    """The one model that is used where the operator's settings name none."""

    base_url = models.CharField(max_length=500)
    model = models.CharField(max_length=200)
    api_key = EncryptedTextField(blank=True)

    def __str__(self) -> str:
        return f"{self.model} at {self.base_url}"


class NewApp(models.Model):
    """A GitHub App from its creation to its installation. GitHub gives out its key only once."""

    owner_url = models.CharField(max_length=500)
    app_id = models.CharField(max_length=64)
    page = models.CharField(max_length=500)
    private_key = EncryptedTextField()
    webhook_secret = EncryptedTextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.page
