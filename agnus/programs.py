"""Installs programs from conda-forge, with no conda on the machine."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agnus.errors import BadInput

_POLL_SECONDS = 0.1


class NotInstalled(BadInput):
    """The message names the programs and the cause."""


@dataclass(frozen=True, kw_only=True)
class Patience:
    """For a caller that cannot wait for ever. All are seconds."""

    first_byte: float
    whole: float
    pause: float  # after a failure, in which no process tries again
    check: Callable[[], None] = lambda: None  # called while waiting; it raises to stop


@dataclass(frozen=True, kw_only=True)
class Programs:
    name: str
    specs: tuple[str, ...]

    def installed(self, folder: Path) -> bool:
        try:
            return self._receipt(folder).read_text() == "\n".join(self.specs)
        except OSError:
            return False

    def install(self, folder: Path, patience: Patience | None = None) -> Path:
        """Returns the folder of executables. Only the first time needs the network, or writes."""
        folder = folder.resolve()
        if not self.installed(folder):
            try:
                with self._turn(folder, patience):
                    if not self.installed(folder):
                        self._install(folder, patience)
            except OSError as error:
                raise self._failure(f"Cannot write to {folder}: {error.strerror}.") from error
        return folder / self.name / "bin"

    @contextmanager
    def _turn(self, folder: Path, patience: Patience | None) -> Iterator[None]:
        from filelock import FileLock, Timeout

        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o755)  # the servers may run as another user
        lock, began = FileLock(folder / f"{self.name}.lock"), time.monotonic()
        while not lock.is_locked:
            try:
                lock.acquire(timeout=_POLL_SECONDS)
            except Timeout:
                if patience:
                    patience.check()
                    # Only one caller waits to learn whether the network is back.
                    self._repeat_failure(folder, within=float("inf"))
                    if time.monotonic() - began > patience.whole:
                        raise self._failure("Another download of it has not ended.") from None
        try:
            yield
        finally:
            lock.release()

    def _install(self, folder: Path, patience: Patience | None) -> None:
        if patience:
            self._repeat_failure(folder, within=patience.pause)
        shutil.rmtree(folder / self.name, ignore_errors=True)
        if cause := self._download(folder / self.name, patience):
            shutil.rmtree(folder / self.name, ignore_errors=True)
            _write(self._note(folder), cause)
            raise self._failure(cause)
        # Written last, so that an interrupted install starts over.
        _write(self._receipt(folder), "\n".join(self.specs))
        self._note(folder).unlink(missing_ok=True)

    def _repeat_failure(self, folder: Path, *, within: float) -> None:
        note = self._note(folder)
        with suppress(FileNotFoundError):
            if abs(time.time() - note.stat().st_mtime) < within:
                raise self._failure(note.read_text())

    def _download(self, prefix: Path, patience: Patience | None) -> str | None:
        """The cause, if it fails.

        A process of its own can be stopped, has its own umask, and gives its memory back.
        """
        # With -P and another folder, so that it imports nothing of a checkout under review.
        command = [sys.executable, "-P", "-m", __name__, str(prefix), *self.specs]
        with (
            tempfile.TemporaryFile() as said,
            subprocess.Popen(
                command,
                cwd=prefix.parent,
                stdin=subprocess.PIPE,
                stdout=said,
                stderr=said,
                umask=0o022,
                start_new_session=True,
            ) as process,
        ):
            try:
                if patience and (cause := _watch(process, prefix, patience)):
                    return cause
                if not process.wait():
                    return None
            finally:
                process.kill()
            said.seek(0)
            words = said.read().decode(errors="replace").split()
            return " ".join(words)[-400:] or f"The download exited with {process.returncode}."

    def _failure(self, cause: str) -> NotInstalled:
        return NotInstalled(f"Could not install {', '.join(self.specs)} from conda-forge. {cause}")

    def _receipt(self, folder: Path) -> Path:
        return folder / self.name / "installed"

    def _note(self, folder: Path) -> Path:
        return folder / f"{self.name}.failed"


def _write(path: Path, text: str) -> None:
    """Whole or not at all, since it is read without the lock."""
    draft = path.with_name(f"{path.name}.new")
    draft.write_text(text)
    draft.chmod(0o644)
    draft.replace(path)


def _watch(process: subprocess.Popen[bytes], prefix: Path, patience: Patience) -> str | None:
    """Waits for its end, or says why it is not worth waiting for."""
    began, is_answered = time.monotonic(), False
    while process.poll() is None:
        patience.check()
        waited = time.monotonic() - began
        if waited > patience.whole:
            return f"The download took over {patience.whole:g} s."
        if waited > patience.first_byte and not (is_answered := is_answered or _has_data(prefix)):
            return f"The network gave no answer in {patience.first_byte:g} s."
        time.sleep(_POLL_SECONDS)
    return None


def _has_data(prefix: Path) -> bool:
    try:
        return any(path.is_file() and path.stat().st_size for path in prefix.rglob("*"))
    except FileNotFoundError:
        return True  # a finished download was just moved into place


async def _fetch(prefix: Path, specs: Sequence[str]) -> None:
    from rattler import Gateway, VirtualPackage, exceptions, install, solve

    prefix.mkdir()
    with tempfile.TemporaryDirectory(dir=prefix, ignore_cleanup_errors=True) as cache:
        try:
            records = await solve(
                ["conda-forge"],
                specs,
                gateway=Gateway(cache_dir=Path(cache, "index")),
                virtual_packages=VirtualPackage.detect(),
            )
            await install(records, prefix, Path(cache, "packages"), show_progress=False)
        except (
            exceptions.GatewayError,
            exceptions.InstallerError,
            exceptions.IoError,
            exceptions.SolverError,
        ) as error:
            cause = " ".join(str(error).split())[:330].rstrip(".")
            print(f"The first use needs the network: {cause}.", file=sys.stderr, flush=True)
            os._exit(1)


def _end_with_the_parent() -> None:
    """Its lock is gone then, and another process may start on the same folder."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    import asyncio

    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    asyncio.run(_fetch(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # without waiting for the threads of rattler
