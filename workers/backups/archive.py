"""The backup file: a ZIP archive of a manifest, pg_dump's output and files of the home."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import IO, Literal, Self
from zipfile import BadZipFile, ZipFile

import allauth
import django
from pydantic import BaseModel, ValidationError

import agnus
from agnus.environment import home
from agnus.errors import BadInput
from workers.runtime.database import Database, table_names
from workers.stack.folders import passable_folder

# Only a database that Agnus has migrated has this table.
OUR_TABLE = "agnus_secretdigest"
_APP_FOLDERS = (
    Path(agnus.__file__).parents[1],
    Path(django.__file__).parent / "contrib",
    Path(allauth.__file__).parent,
)

MANIFEST = "agnus-backup.json"
DUMP = "database.dump"
HOME = PurePosixPath("home")
MAX_SIDE_BYTES = 10 * 1024 * 1024  # of everything but the dump


class Manifest(BaseModel, frozen=True):
    """What a backup says of itself, so that a restore can refuse before it changes anything."""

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


@dataclass(frozen=True, kw_only=True)
class Archive:
    manifest: Manifest
    members: ZipFile

    def dump(self) -> IO[bytes]:
        return self.members.open(DUMP)

    def home_files(self) -> Iterator[tuple[PurePosixPath, bytes]]:
        for name in self.members.namelist():
            path = PurePosixPath(name)
            if HOME in path.parents and not name.endswith("/"):
                if ".." in path.parts:
                    raise BadInput(f"The backup names {name!r}, which is outside the home.")
                yield path.relative_to(HOME), self.members.read(name)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Archive]:
    """A backup that is whole, and that this release can restore."""
    with ExitStack() as cleanup:
        if not file.seekable():
            copy = cleanup.enter_context(tempfile.TemporaryFile(dir=passable_folder(home())))
            shutil.copyfileobj(file, copy)
            file = copy
        try:
            members = cleanup.enter_context(ZipFile(file))
            manifest = _checked(members)
        # Damage to a header can pass for a bad offset, an unknown method or encryption.
        except (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
            raise BadInput(
                f"The file is cut short or damaged, or is no Agnus backup: {error}."
            ) from error
        manifest.refuse_if_newer()
        yield Archive(manifest=manifest, members=members)


def check_size(members: ZipFile) -> None:
    if sum(each.file_size for each in members.infolist() if each.filename != DUMP) > MAX_SIDE_BYTES:
        raise BadInput(f"The backup holds over {MAX_SIDE_BYTES >> 20} MB beside the database.")


def _checked(members: ZipFile) -> Manifest:
    if not {MANIFEST, DUMP} <= set(members.namelist()):
        raise BadInput("The file is a ZIP archive, but no Agnus backup.")
    check_size(members)
    if damaged := members.testzip():
        raise BadZipFile(f"{damaged} fails its checksum")
    try:
        return Manifest.model_validate_json(members.read(MANIFEST))
    except ValidationError as error:
        raise BadInput("The backup's format is unknown. A newer Agnus may have made it.") from error
