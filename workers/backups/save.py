"""Making a backup."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from agnus.environment import home
from agnus.errors import BadInput
from workers.backups.archive import DUMP, HOME, MANIFEST, Manifest, check_size
from workers.backups.clients import Clients
from workers.backups.home_files import lasting_files, secrets_kept_elsewhere
from workers.runtime.database import holding_schema


def back_up(url: str, output: IO[bytes]) -> list[str]:
    """Returns the names of the secrets that a restore needs and the backup does not hold."""
    with holding_schema(url) as database:
        manifest = Manifest.of(database)
        clients = Clients.of_major(manifest.postgres_major)
        with ZipFile(output, "w", strict_timestamps=False) as archive:
            with (
                archive.open(DUMP, "w", force_zip64=True) as member,
                clients.running("pg_dump", "--format=custom", url=url) as (_, dump),
            ):
                assert dump
                shutil.copyfileobj(dump, member)
            for path in lasting_files():
                archive.write(home() / path, HOME / path)
            # Last, so that what a failure leaves on a stream cannot pass for a backup.
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            check_size(archive)  # now, and not on the day of the restore
    return secrets_kept_elsewhere(manifest)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only once it is whole and on disk."""
    path = path.resolve()
    try:
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is no ordinary file. Name one, or give - for standard output.")
        descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
        try:
            with os.fdopen(descriptor, "wb") as draft:
                yield draft
                draft.flush()
                os.fsync(descriptor)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot save {path}: {error.strerror}.") from error
