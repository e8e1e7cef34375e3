"""Replacing the database with a backup's, in one transaction."""

import shutil
import subprocess
from pathlib import Path

from agnus.environment import APPLICATION_NAME
from agnus.errors import BadInput
from workers.backups.archive import OUR_TABLE, Archive
from workers.backups.clients import ClientFailed, Clients
from workers.runtime.database import Database, holding_schema, install_pgvector, table_names

# Owners, grants and the comment on pgvector would need the old roles, or a superuser.
_AS_SQL = ("--file=-", "--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces")
_STRICT = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")


def restore_database(url: str, archive: Archive, *, overwrite: bool) -> None:
    with holding_schema(url) as database:
        _check_target(database, overwrite=overwrite)
        install_pgvector(database)
        major, source = database.info.server_version // 10_000, archive.manifest.postgres_major
        try:
            _load(Clients.of_major(max(major, source)), url, archive)
        except ClientFailed as error:
            older = f" The backup is from PostgreSQL {source}, and this server is {major}."
            raise BadInput(
                f"The restore failed, and changed nothing.{older if major < source else ''} {error}"
            ) from error
        database.execute("ANALYZE")  # a dump holds no statistics to plan queries by


def _check_target(database: Database, *, overwrite: bool) -> None:
    name, tables = database.info.dbname, table_names(database)
    ours = "SELECT FROM pg_stat_activity WHERE datname = %s AND application_name = %s"
    if database.execute(ours, [name, APPLICATION_NAME]).rowcount:
        raise BadInput("Agnus is using this database. Stop web, workers and scheduler first.")
    if tables and OUR_TABLE not in tables:
        raise BadInput(f"The database {name} holds another program's tables. Use an empty one.")
    if tables and not overwrite:
        raise BadInput(f"The database {name} holds Agnus data. To replace it, add --overwrite.")


def _load(clients: Clients, url: str, archive: Archive) -> None:
    """Not `pg_restore --clean`, which would leave the tables that came after the backup."""
    with clients.running("psql", *_STRICT, url=url, output=subprocess.DEVNULL) as (script, _):
        script.write(b"BEGIN;\n" + Path(__file__).with_name("emptying.sql").read_bytes())
        script.flush()
        with (
            clients.running("pg_restore", *_AS_SQL, output=script) as (source, _),
            archive.dump() as dump,
        ):
            shutil.copyfileobj(dump, source)
        # Not `psql --single-transaction`, which would commit a script that was cut short.
        script.write(b"\nCOMMIT;\n")
