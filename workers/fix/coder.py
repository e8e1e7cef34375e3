"""Running the user's coding agent once."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

GRACE_SECONDS = 2
POLL_SECONDS = 0.02
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_WITHHELD = ("AGNUS_FORGE_TOKEN", "AGNUS_API_KEY")
_SHELL_STATUSES = {126: "could not be run", 127: "was not found"}


@dataclass(frozen=True, kw_only=True)
class Coder:
    command: str
    timeout: float

    def run(self, instructions: str, folder: Path) -> int | None:
        """Its exit status, or None if it ran out of time. Nothing that it started is left."""
        # A file, since writing to a pipe would wait for a coder that never reads.
        with tempfile.TemporaryFile() as given, _interrupts_held() as interrupts:
            given.write(instructions.encode())
            given.seek(0)
            process = subprocess.Popen(
                self.command,
                shell=True,
                cwd=folder,
                env={name: value for name, value in os.environ.items() if name not in _WITHHELD},
                stdin=given,
                stdout=sys.stderr,
                start_new_session=True,
            )
            deadline = time.monotonic() + self.timeout
            while process.poll() is None and not interrupts and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
            status = process.poll()
            _end_group(process)
        return status


def how_it_ended(status: int) -> str:
    if status in _SHELL_STATUSES:
        return f"The coder's command {_SHELL_STATUSES[status]} (exit status {status})"
    if status < 0:
        return f"The coder was ended by signal {-status}"
    return f"The coder failed with exit status {status}" if status else "The coder finished"


def _end_group(process: subprocess.Popen[bytes]) -> None:
    # macOS refuses a signal to a group in which all have exited.
    gone = ProcessLookupError, PermissionError
    with suppress(subprocess.TimeoutExpired, *gone):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(GRACE_SECONDS)
    with suppress(*gone):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def _interrupts_held() -> Iterator[list[int]]:
    """Exits only after the block: an exception while the coder starts would leave it running."""
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda arrived, _: received.append(arrived))
        for number in _INTERRUPTS
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        sys.exit(128 + received[0])
