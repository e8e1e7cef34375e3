"""Running a tool with a deadline, bounded output and none of our secrets."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from agnus.diffs import decode
from reviews.analysers.violations import AnalyserFailed

MAX_OUTPUT_BYTES = 64 * 2**20
_POLL_SECONDS = 0.05
_ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "NO_COLOR": "1",
    "PYTHONSAFEPATH": "1",  # `python -m` would otherwise import from the working folder
}
_abandoned: ContextVar[threading.Event] = ContextVar("abandoned")


@contextmanager
def stopping_tools() -> Iterator[None]:
    """Leaving it stops the tools that were started inside, on any thread that has its context.

    Ctrl-C reaches neither a tool, which has a process group of its own, nor the thread that waits.
    """
    token = _abandoned.set(left := threading.Event())
    try:
        yield
    finally:
        left.set()
        _abandoned.reset(token)


def stop_if_abandoned(tool: str) -> None:
    if (abandoned := _abandoned.get(None)) and abandoned.is_set():
        raise AnalyserFailed(f"{tool} was stopped with its review.")


@dataclass(frozen=True, kw_only=True)
class Output:
    status: int
    text: str
    errors: str

    @property
    def gist(self) -> str:
        return " ".join((self.errors.strip() or self.text)[:2000].split())[:300] or "no output"


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Its time starts when it is made, and covers all its runs."""

    name: str
    timeout: float
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    started: float = field(default_factory=time.monotonic)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        try:
            with tempfile.TemporaryDirectory(prefix="agnus-analyser-") as folder:
                yield Path(folder).resolve()
        except OSError as error:
            raise AnalyserFailed(f"{self.name} could not run: {error.strerror}.") from error

    def check_time(self) -> None:
        stop_if_abandoned(self.name)
        if time.monotonic() - self.started > self.timeout:
            raise AnalyserFailed(f"{self.name} was stopped; its limit is {self.timeout:g} s.")

    def run(self, command: Sequence[str], folder: Path) -> Output:
        with (
            self.folder() as home,
            tempfile.TemporaryFile() as text,
            tempfile.TemporaryFile() as errors,
        ):
            own = {"PATH": _search_path(), "HOME": str(home), "TMPDIR": str(home)}
            try:
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env={**own, **_ENVIRONMENT, **self.environment},
                    stdin=subprocess.DEVNULL,
                    stdout=text,
                    stderr=errors,
                    start_new_session=True,
                )
            except FileNotFoundError as error:
                raise AnalyserFailed(f"{self.name} cannot find {command[0]}.") from error
            self._wait(process, text, errors)
            return Output(status=process.returncode, text=_read(text), errors=_read(errors))

    def _wait(self, process: subprocess.Popen[bytes], *outputs: IO[bytes]) -> None:
        # `process.wait(timeout)` sleeps in steps, and would notice a quick tool's end late.
        waiter = threading.Thread(target=process.wait, daemon=True)
        try:
            waiter.start()
            while True:
                waiter.join(_POLL_SECONDS)
                ended = not waiter.is_alive()
                if sum(os.fstat(file.fileno()).st_size for file in outputs) > MAX_OUTPUT_BYTES:
                    raise AnalyserFailed(f"{self.name} printed over {MAX_OUTPUT_BYTES >> 20} MB.")
                if ended:
                    return
                self.check_time()
        finally:
            # Also after a clean exit, which can leave children behind.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _search_path() -> str:
    """A relative entry would find programs among the files under review."""
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    return os.pathsep.join(folder for folder in folders if Path(folder).is_absolute())


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return decode(file.read(MAX_OUTPUT_BYTES))
