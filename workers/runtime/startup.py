"""Getting a process ready to use the database."""

import os
import secrets
import time

import django
import psycopg

from agnus import environment
from agnus.environment import StackAddresses, home, setting
from agnus.errors import BadInput
from workers.runtime.database import holding_schema, install_pgvector


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "agnus.settings"
    django.setup()


def reach_database() -> str:
    """Say at once, and clearly, what the connection pool would take ten seconds to hint at."""
    external = setting("DATABASE_URL")
    stack = StackAddresses.load()
    stopped = f"Agnus is not running in {home()}. Start it with `agnus up`, or set DATABASE_URL."
    if not (url := external or (stack and stack.database_url)):
        raise BadInput(stopped)
    environment.database()  # refuses a malformed URL without quoting it
    try:
        psycopg.connect(url, connect_timeout=5).close()
    except psycopg.OperationalError as error:
        message = f"Cannot reach DATABASE_URL: {str(error).splitlines()[0]}"
        raise BadInput(message if external else stopped) from error
    return url


def join_installation() -> None:
    """For every command that uses a database which is set up already."""
    reach_database()
    set_up_django()
    from workers.runtime.migrate import check_secrets, pending_migrations

    if pending_migrations():
        raise BadInput("The database needs migrating. Run `agnus migrate`, or restart `agnus up`.")
    check_secrets()
    disconnect()


def wait_for_migration() -> None:
    reach_database()
    set_up_django()
    from workers.runtime.migrate import pending_migrations

    while pending_migrations():
        time.sleep(1)
    disconnect()


def prepare_database() -> str | None:
    """Migrate. On the first start, make the `admin` user and return its password."""
    url = reach_database()
    set_up_django()
    from django.contrib.auth.models import User

    from agnus import audit
    from workers.runtime.migrate import apply_migrations, check_secrets

    password = None
    with holding_schema(url) as database:
        install_pgvector(database)
        apply_migrations()
        check_secrets()
        if not User.objects.filter(is_superuser=True).exists():
            password = secrets.token_urlsafe(12)
            User.objects.create_superuser("admin", password=password)
            audit.record("user_created", actor="operator", subject="admin", is_superuser=True)
    disconnect()
    return password


def disconnect() -> None:
    """Leave no connection open: one that crossed a fork would be shared by two processes."""
    from django.db import connection

    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
