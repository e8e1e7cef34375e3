"""Locks on a folder, so that it is never removed under a process that reads it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def occupied(folder: Path) -> Iterator[None]:
    """Beside any number of other users. It makes the folder, and notes the time as its mtime."""
    while True:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _locked(folder, fcntl.LOCK_SH) as held:
            if held:
                folder.touch()
                yield
                return


def vacant(folder: Path) -> AbstractContextManager[bool]:
    """Whether nobody uses it. If so, new users wait for the block to end."""
    return _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[bool]:
    with ExitStack() as opened:
        held = False
        with suppress(FileNotFoundError, BlockingIOError):
            handle = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, handle)
            fcntl.flock(handle, mode)
            # It may have been removed, and made again, while we waited.
            held = os.path.samestat(os.fstat(handle), folder.stat())
        yield held
