"""Only one command at a time runs the servers of a home."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from agnus.environment import StackAddresses
from agnus.errors import BadInput
from workers.stack.folders import passable_folder


@contextmanager
def only_one_in(home: Path) -> Iterator[None]:
    try:
        lock = FileLock(passable_folder(home) / "up.lock")
        lock.acquire(blocking=False)
    except Timeout:
        running = StackAddresses.load()
        where = f"running at {running.base_url}" if running else "starting"
        raise BadInput(
            f"Agnus is already {where} with the home {home}. Stop it, or set another AGNUS_HOME."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot use {home} as AGNUS_HOME: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()
