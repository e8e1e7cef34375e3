"""Running git with a deadline, and with nothing of the repository's run alongside."""

import io
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import IO

from agnus.diffs import decode
from agnus.errors import BadInput, TooLarge, TryLater
from agnus.threads import about_to_wait

# Deadlines for git's processes. One thread watches them all: a review makes a hundred reads.
CHECK_SECONDS = 0.5

_deadlines: dict[subprocess.Popen[bytes], float] = {}


@contextmanager
def deadline(process: subprocess.Popen[bytes], seconds: float) -> Iterator[None]:
    """Kills the process if the block takes longer, which ends any read that waits on it."""
    about_to_wait()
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


TIMEOUT_SECONDS = 120

_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "true",
    "color.ui": "false",
}
# Other GIT_ variables, such as those that git sets for a hook, would redirect our calls.
_INHERITED = ("GIT_SSL_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_", "GIT_EXEC_")
_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitFailed(TryLater):
    """Git exited with an error, or ran out of time."""

    def __init__(self, message: str, *, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, kw_only=True)
class Git:
    folder: Path
    # Both travel in the environment, which other users cannot read, so they may hold credentials.
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    own_attributes: bool = False  # whether the user's and the system's attributes apply

    def with_environment(self, **variables: str) -> "Git":
        return replace(self, environment={**self.environment, **variables})

    def with_settings(self, settings: Mapping[str, str]) -> "Git":
        return replace(self, settings={**self.settings, **settings})

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """For commands that answer "there is none" by exiting with 1."""
        try:
            return self.text(*arguments)
        except GitFailed as error:
            if error.status == 1:
                return None
            raise

    def run(
        self,
        *arguments: str,
        timeout: float = TIMEOUT_SECONDS,
        limit: int | None = None,
        into: IO[bytes] | None = None,
        passing: int = 0,  # one more exit status that is no failure
    ) -> bytes:
        """What git printed, unless it goes `into` a file. Raises TooLarge past `limit` bytes."""
        kept = io.BytesIO()
        output = kept if into is None else into
        with tempfile.TemporaryFile() as errors:
            process = self.start(*arguments, errors=errors)
            assert process.stdin
            assert process.stdout
            try:
                process.stdin.close()
                with deadline(process, timeout):
                    while output.write(process.stdout.read(2**16)):
                        if limit is not None and output.tell() > limit:
                            raise TooLarge(f"The diff is larger than {limit // 2**20} MB.")
                    status = process.wait()
            finally:
                stop(process)
            if status == -signal.SIGKILL:
                raise GitFailed(f"git {arguments[0]} was stopped; its limit is {timeout:g} s.")
            if status not in (0, passing):
                errors.seek(0)
                reason = " ".join(decode(errors.read(1000)).split())
                raise GitFailed(f"git {arguments[0]} failed: {reason}", status=status)
        return kept.getvalue()

    def start(
        self, *arguments: str, errors: IO[bytes] | int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self.folder,
                env=self._variables(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # so that its own children can be stopped with it
            )
        except FileNotFoundError as error:
            if error.filename == "git":
                raise BadInput("git is not installed, or is not on the PATH.") from error
            raise GitFailed(f"The folder {self.folder} does not exist.") from error

    def _variables(self) -> dict[str, str]:
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(_INHERITED)
        }
        settings = {**_SETTINGS, **self.settings}
        if not self.own_attributes:
            settings["core.attributesFile"], variables["GIT_ATTR_NOSYSTEM"] = os.devnull, "1"
        for index, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        variables["GIT_CONFIG_COUNT"] = str(len(settings))
        return {**variables, **_ENVIRONMENT, **self.environment}


def stop(process: subprocess.Popen[bytes]) -> None:
    kill(process)
    with suppress(BrokenPipeError), process:  # closes its pipes and waits for it
        pass
