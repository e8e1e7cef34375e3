"""`agnus backup` and `agnus restore`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from agnus.errors import BadInput

_STREAM = Path("-")


def backup(file: Annotated[Path, typer.Argument(help="Or - for standard output.")]) -> None:
    """Save the database, and the settings and secrets in AGNUS_HOME. Agnus may be running."""
    from workers.backups.save import back_up, replacing
    from workers.backups.target import database

    stream = sys.stdout.buffer
    if file == _STREAM and stream.isatty():
        raise BadInput("A backup is binary. Name a file, or redirect the output to one.")
    with redirect_stdout(sys.stderr), database(reading=True) as url:
        if file == _STREAM:
            lacking = back_up(url, stream)
        else:
            with replacing(file) as draft:
                lacking = back_up(url, draft)
            print(f"Saved {file}. Keep it as private as a password.")
        for name in lacking:
            print(f"{name} is not in the backup, and a restore needs it. Keep it safe too.")


def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="Or - for standard input.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the data that is there now.")
    ] = False,
) -> None:
    """Bring a backup back, and migrate it. Stop Agnus first."""
    from workers.backups.archive import opened
    from workers.backups.home_files import move_in, staged
    from workers.backups.restore import restore_database
    from workers.backups.target import database
    from workers.runtime.startup import disconnect, prepare_database

    with opened(file) as archive, staged(archive) as files, database(reading=False) as url:
        restore_database(url, archive, overwrite=overwrite)
        for note in move_in(files):
            print(note)
        prepare_database()
        from reviews.publish.after_restore import note_restore  # needs Django set up

        note_restore()
        disconnect()
    print(f"Restored the backup of {archive.manifest.made_at:%Y-%m-%d %H:%M} UTC.")
