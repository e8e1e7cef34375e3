"""Bringing the database in step with this release and its secrets. Needs Django set up."""

import logging
import time

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import DeadlockDetected, LockNotAvailable

from agnus.encryption import encrypt_again
from agnus.environment import secret_digest
from agnus.errors import BadInput
from agnus.models import SecretDigest

logger = logging.getLogger(__name__)

LOCK_SECONDS: float = 2


def pending_migrations() -> list[Migration]:
    executor = MigrationExecutor(connection)
    return [each for each, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def apply_migrations() -> None:
    """Every query on a table queues behind a migration that waits for it, so ours steps back."""
    while True:
        # One that is not atomic could not be tried again from its start.
        patient = not all(each.atomic for each in pending_migrations())
        with connection.cursor() as cursor:
            cursor.execute(f"SET lock_timeout = '{0 if patient else LOCK_SECONDS}s'")
        try:
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                raise
            logger.warning("A long transaction holds a table that must change. Trying again.")
            time.sleep(LOCK_SECONDS)
        else:
            return
        finally:
            with connection.cursor() as cursor:
                cursor.execute("RESET lock_timeout")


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
