"""The backup file: a ZIP archive of a manifest, pg_dump's output and files of the home."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from pydantic import ValidationError

from agnus.environment import home
from agnus.errors import BadInput
from workers.backups.manifest import Manifest
from workers.stack.folders import passable_folder

MANIFEST = "agnus-backup.json"
DUMP = "database.dump"
HOME = PurePosixPath("home")
MAX_SIDE_BYTES = 10 * 1024 * 1024  # of everything but the dump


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
