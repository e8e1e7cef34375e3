"""The part of a home that cannot be made again: `.env`, the operator's file and the secrets."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from dotenv.parser import parse_stream

from agnus.environment import dotenv, home, secret_digest, setting
from agnus.errors import BadInput
from workers.backups.archive import HOME, Archive, Manifest
from workers.stack.folders import passable_folder

# Restored as they were, these would point the new installation at the old one's servers.
_SERVERS = ("DATABASE_URL", "REDIS_URL")


def lasting_files() -> list[Path]:
    """Relative to the home."""
    config = os.path.normpath(Path(setting("AGNUS_CONFIG") or "").expanduser().absolute())
    paths = {home() / ".env", Path(config), *home().glob("secrets/*")}
    inside = (path for path in paths if path.is_relative_to(home()) and path.is_file())
    return sorted(path.relative_to(home()) for path in inside)


def secrets_kept_elsewhere(manifest: Manifest) -> list[str]:
    return [
        name
        for name, digest in manifest.secret_digests.items()
        if digest not in map(secret_digest, (dotenv(home()).get(name, ""), _made(name, home())))
    ]


def move_in(staging: Path) -> list[str]:
    """Overwrites no content: any file may hold a secret's only copy. Returns notes."""
    notes = []
    # Generated secrets belong to the embedded data, and are replaced only along with it.
    embedded = not setting("DATABASE_URL")
    for source in sorted(path for path in staging.rglob("*") if path.is_file()):
        target = home() / source.relative_to(staging)
        if target.exists():
            if target.read_bytes() == source.read_bytes():
                continue
            if embedded and target.parent == home() / "secrets":
                old = target.replace(_beside(target, "replaced", target.read_bytes()))
                notes.append(f"Replaced {target}. The old one is beside it: {old.name}")
            else:
                kept, target = target, _beside(target, "restored", source.read_bytes())
                notes.append(f"Kept {kept}. The backup's is beside it: {target.name}")
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        source.replace(target)
    # Mirrors are named by a repository's id, which may now be another repository's.
    shutil.rmtree(home() / "mirrors", ignore_errors=True)
    return notes


@contextmanager
def staged(archive: Archive) -> Iterator[Path]:
    """Written and checked before the database changes, so that only renames are left after it."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix="restoring-", dir=passable_folder(home()))
    except OSError as error:
        raise BadInput(f"Cannot use {home()} as AGNUS_HOME: {error.strerror}.") from error
    with scratch as name:
        folder = Path(name)
        for relative, content in archive.home_files():
            path = folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_bytes(_without_servers(content) if relative.name == ".env" else content)
        _check_secrets(archive.manifest, folder)
        yield folder


def _beside(path: Path, ending: str, content: bytes) -> Path:
    """A name for that content which holds nothing else."""
    names = (f"{path.name}.{ending}{f'-{number}' if number > 1 else ''}" for number in count(1))
    paths = map(path.with_name, names)
    return next(each for each in paths if not each.exists() or each.read_bytes() == content)


def _without_servers(content: bytes) -> bytes:
    entries = parse_stream(io.StringIO(content.decode("utf-8-sig"), newline=""))
    kept = (each.original.string for each in entries if (each.key or "").upper() not in _SERVERS)
    return "".join(kept).encode()


def _check_secrets(manifest: Manifest, staging: Path) -> None:
    """With the settings as they will be after the restore, could Agnus read the data?"""
    folder = home() if (home() / ".env").exists() else staging
    for name, digest in manifest.secret_digests.items():
        value = setting(name, folder) or ("" if setting("DATABASE_URL") else _made(name, staging))
        earlier = (setting(f"{name}_FALLBACKS", folder) or "").split(",")
        if value and digest in (secret_digest(each.strip()) for each in (value, *earlier)):
            continue
        advice = "Set it to the value that Agnus had when the backup was made."
        if secret_digest(_made(name, staging)) == digest:
            advice = f"Set it to what `unzip -p FILE {HOME}/secrets/{name}` prints."
        elif secret_digest(dotenv(staging).get(name, "")) == digest:
            advice = f"Set it as in what `unzip -p FILE {HOME}/.env` prints."
        problem = "differs from the backup's" if value else "is not set"
        raise BadInput(f"{name} {problem}. {advice}")


def _made(name: str, folder: Path) -> str:
    """The secret that the embedded stack generated, if it did."""
    path = folder / "secrets" / name
    return path.read_text() if path.is_file() else ""
