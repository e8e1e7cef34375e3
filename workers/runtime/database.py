"""Work on the database as a whole, for which Django need not be set up."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from agnus.errors import BadInput

Database = psycopg.Connection[Any]

_TAKE_SCHEMA = "SELECT WHERE pg_try_advisory_lock(hashtext('agnus.schema'))"


@contextmanager
def holding_schema(url: str) -> Iterator[Database]:
    """Migrations, backups and restores take turns, on whichever machines they run."""
    with psycopg.connect(url, autocommit=True) as database:
        if not database.execute(_TAKE_SCHEMA).rowcount:
            print("Waiting for another migration, backup or restore...", file=sys.stderr)
            # Polled: a blocked statement would deadlock with the holder's concurrent index build.
            while not database.execute(_TAKE_SCHEMA).rowcount:
                time.sleep(0.2)
        yield database


def install_pgvector(database: Database) -> None:
    try:
        database.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.Error as error:
        raise BadInput(
            f"The database lacks pgvector: {str(error).splitlines()[0]}. Install it on the "
            "server, and run `CREATE EXTENSION vector` in this database as a superuser."
        ) from error


def table_names(database: Database) -> set[str]:
    rows = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return {name for (name,) in rows}
