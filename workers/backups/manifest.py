"""What a backup says of itself, so that a restore can refuse before it changes anything."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self

import django
from pydantic import BaseModel

import agnus
from agnus.errors import BadInput
from workers.runtime.database import Database, table_names

# Only a database that Agnus has migrated has this table.
OUR_TABLE = "agnus_secretdigest"
_APP_FOLDERS = (Path(agnus.__file__).parents[1], Path(django.__file__).parent / "contrib")


class Manifest(BaseModel, frozen=True):
    format: Literal[1] = 1
    release: str
    made_at: datetime
    postgres_major: int
    migrations: list[tuple[str, str]]  # app and name
    secret_digests: dict[str, str]

    @classmethod
    def of(cls, database: Database) -> Self:
        if OUR_TABLE not in table_names(database):
            raise BadInput(f"The database {database.info.dbname} holds no Agnus data to back up.")
        return cls(
            release=version("agnus"),
            made_at=datetime.now(UTC),
            postgres_major=database.info.server_version // 10_000,
            migrations=database.execute("SELECT app, name FROM django_migrations").fetchall(),
            secret_digests=dict(database.execute(f"SELECT name, digest FROM {OUR_TABLE}")),
        )

    def refuse_if_newer(self) -> None:
        # Read from the files: setting Django up would generate secrets in the home.
        known = {
            (path.parts[-3], path.stem)
            for folder in _APP_FOLDERS
            for path in folder.glob("*/migrations/*.py")
        }
        if unknown := set(self.migrations) - known:
            raise BadInput(
                f"A newer Agnus ({self.release}) made this backup: this one lacks the migration "
                f"{'.'.join(min(unknown))}. Upgrade, then restore."
            )
