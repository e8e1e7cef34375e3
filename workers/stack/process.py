"""A child process that is written down, so that it can be ended even after we are killed."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import psutil

from agnus.errors import BadInput
from workers.stack.folders import Account, unprivileged_account
from workers.stack.ledger import Ledger, end_family

START_SECONDS = 120


class StackFailure(BadInput):
    """A part of the stack could not be installed, started or kept running."""


@dataclass(kw_only=True)
class Process:
    name: str
    command: Sequence[str | Path]
    folder: Path  # its working directory
    ledger: Ledger
    log: Path | None = None  # None shares our output
    environment: Mapping[str, str] | None = None  # None inherits ours
    account: Account | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    prepare: Callable[[], None] = lambda: None  # runs before every start
    ready: Callable[[], bool] = lambda: True
    _child: subprocess.Popen[bytes] | None = field(default=None, init=False)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def exit_code(self) -> int | None:
        return self._child.poll() if self._child else None

    def start(self) -> None:
        self.prepare()
        self._child = self._spawn()
        self.ledger.record(self.name, self._child.pid, self.stop_signal)
        deadline = time.monotonic() + START_SECONDS
        while not self.ready():
            if self.exit_code is not None:
                raise self.failure(f"exited with code {self.exit_code} while starting")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {START_SECONDS} seconds")
            time.sleep(0.05)

    def run(self) -> None:
        """For a command that ends by itself."""
        with self:
            if self._child and self._child.wait():
                raise self.failure(f"exited with code {self.exit_code}")

    def stop(self) -> None:
        if self._child is None:
            return
        if self.exit_code is None:
            end_family(psutil.Process(self._child.pid), self.stop_signal)
        # Children of a process that was killed are still in its group.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._child = None
        self.ledger.forget(self.name)

    def failure(self, what: str) -> StackFailure:
        if self.log is None:
            return StackFailure(f"The {self.name} process {what}; its output is above.")
        ending = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
        return StackFailure(f"The {self.name} process {what}. {self.log} ends:\n{ending}")

    def _spawn(self) -> subprocess.Popen[bytes]:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        output = os.open(self.log, flags, 0o600) if self.log else None
        try:
            return subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # Ctrl-C then reaches only us, and we stop things in the right order.
                start_new_session=True,
                user=self.account.uid if self.account else None,
                group=self.account.gid if self.account else None,
                extra_groups=[] if self.account else None,
            )
        finally:
            if output is not None:
                os.close(output)


@dataclass(frozen=True, kw_only=True)
class Site:
    """What the embedded servers have in common."""

    folder: Path  # data and logs
    programs: Path  # a folder of executables
    ledger: Ledger

    def process(self, name: str, program: str, arguments: Sequence[str | Path]) -> Process:
        return Process(
            name=name,
            command=[self.programs / program, *arguments],
            folder=self.folder,
            ledger=self.ledger,
            log=self.folder / f"{name}.log",
            # Not our own environment: it holds secrets, and maybe PG* or GIT_* settings.
            environment={
                "PATH": f"{self.programs}{os.pathsep}{os.defpath}",
                "HOME": str(self.folder / name),
                "USER": "agnus",
                "LC_ALL": "C",
            },
            account=unprivileged_account(),
        )
