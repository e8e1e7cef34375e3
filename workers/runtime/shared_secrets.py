"""Every machine of an installation must hold the same secrets."""

from django.conf import settings
from django.db import transaction

from agnus.encryption import encrypt_again
from agnus.environment import secret_digest
from agnus.errors import BadInput
from agnus.models import SecretDigest


@transaction.atomic
def check_secrets() -> None:
    """Record the secrets on first start, follow a rotation, and refuse any other difference."""
    for name in ("SECRET_KEY", "FEEDBACK_SECRET"):
        current = secret_digest(getattr(settings, name))
        stored, _ = SecretDigest.objects.get_or_create(name=name, defaults={"digest": current})
        if stored.digest == current:
            continue
        if stored.digest not in map(secret_digest, getattr(settings, f"{name}_FALLBACKS")):
            raise BadInput(
                f"{name} differs from the one that this database was set up with. Use that "
                f"value, or, to rotate it, list the old one in {name}_FALLBACKS."
            )
        stored.digest = current
        stored.save()
        encrypt_again()
