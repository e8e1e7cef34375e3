"""Deadlines for git's processes. One thread watches them all: a review makes a hundred reads."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

CHECK_SECONDS = 0.5

_deadlines: dict[subprocess.Popen[bytes], float] = {}


@contextmanager
def deadline(process: subprocess.Popen[bytes], seconds: float) -> Iterator[None]:
    """Kills the process if the block takes longer, which ends any read that waits on it."""
    _start_watching(os.getpid())
    _deadlines[process] = time.monotonic() + seconds
    try:
        yield
    finally:
        del _deadlines[process]


def kill(process: subprocess.Popen[bytes]) -> None:
    """With its children."""
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@cache  # by process id, since a fork inherits no thread
def _start_watching(process_id: int) -> None:
    threading.Thread(target=_watch, name="git-watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(CHECK_SECONDS)
        for process, due in _deadlines.copy().items():
            if time.monotonic() > due:
                kill(process)
