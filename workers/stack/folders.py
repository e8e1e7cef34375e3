"""Where the servers keep their files and their sockets, and who they run as."""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agnus.errors import BadInput

_OUTSIDE_HOME = Path("/var/lib/agnus-servers")
# A socket's path is limited to about 100 bytes, and ends up unquoted in URLs and settings.
_FIT_FOR_SOCKETS = re.compile(r"[\w/.-]{1,80}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Account:
    uid: int
    gid: int

    def can_enter(self, folder: Path) -> bool:
        probe = ["test", "-x", str(folder)]
        return subprocess.call(probe, user=self.uid, group=self.gid, extra_groups=[]) == 0


def unprivileged_account() -> Account | None:
    """PostgreSQL and Gitea refuse to run as root. None for any other user."""
    if os.geteuid() != 0:
        return None
    entry = pwd.getpwnam("nobody")
    return Account(uid=entry.pw_uid, gid=entry.pw_gid)


def hand_to_servers(path: Path) -> None:
    if account := unprivileged_account():
        os.lchown(path, account.uid, account.gid)


def private_folder(path: Path, *, empty: bool = False) -> Path:
    """A folder that only the servers, and whoever started them, can enter."""
    if empty and path.exists():
        shutil.rmtree(path)
    path.mkdir(mode=0o700, exist_ok=True)
    hand_to_servers(path)
    return path


def passable_folder(path: Path) -> Path:
    """Create a folder that the servers can pass through. One that exists is left as it is."""
    if not path.is_dir():
        path.mkdir(parents=True, exist_ok=True)
        path.chmod(0o711 if unprivileged_account() else 0o700)
    return path


def servers_folder(home: Path) -> Path:
    """`home/servers`, or the folder that it links to if the servers could not reach it there."""
    folder = home.resolve() / "servers"
    if folder.is_symlink():
        if not folder.exists():
            raise BadInput(
                f"{folder} links to {folder.readlink()}, which is gone. "
                "Restore it, or remove the link to start with an empty database."
            )
        return folder.resolve()
    account = unprivileged_account()
    if account is None or account.can_enter(home):
        return passable_folder(folder)
    if folder.exists():
        raise BadInput(f"The servers run as the user nobody, who can no longer enter {home}.")
    outside = Path(tempfile.mkdtemp(prefix="home-", dir=passable_folder(_OUTSIDE_HOME)))
    outside.chmod(0o711)
    folder.symlink_to(outside)
    return outside


@contextmanager
def socket_folder(servers: Path) -> Iterator[Path]:
    """An empty private folder. Being able to enter it is what lets a client in."""
    folder = servers / "sockets"
    if _FIT_FOR_SOCKETS.fullmatch(str(folder)):
        private_folder(folder, empty=True)
    else:
        folder = Path(tempfile.mkdtemp(prefix="agnus-sockets-", dir="/tmp"))
        hand_to_servers(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
