"""Migrating while the previous release still serves. Import this only once Django is set up."""

import logging
import time

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import DeadlockDetected, LockNotAvailable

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
