"""Reading many git objects through one process."""

import re
import subprocess
import threading
from contextlib import suppress

from agnus.errors import BadInput
from agnus.git.process import TIMEOUT_SECONDS, Git, GitFailed, deadline, stop

_CHEAPER_THAN_A_RESTART = 2**20  # bytes
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def object_id(sha: str) -> str:
    """A full id can be read as neither an option nor a revision expression."""
    if not _OBJECT_ID.fullmatch(sha.lower()):
        raise BadInput(f"{sha[:80]!r} is not a full commit id.")
    return sha.lower()


class ObjectReader:
    """Starts `git cat-file` at the first read. Safe to share between threads."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def read(self, name: str, *, limit: int | None = None) -> bytes | None:
        """The object's content; None if it is longer than `limit`."""
        content, is_whole = self._read(name, limit, 0)
        return content if is_whole else None

    def start_of(self, name: str, size: int) -> bytes:
        return self._read(name, _CHEAPER_THAN_A_RESTART, size)[0][:size]

    def _read(self, name: str, limit: int | None, at_least: int) -> tuple[bytes, bool]:
        with self._lock:
            process = self._process = self._process or self.git.start("cat-file", "--batch")
            is_whole = False
            try:
                with deadline(process, TIMEOUT_SECONDS):
                    content, is_whole = _request(process, name, limit, at_least)
            finally:
                # Unread output would be taken for the next answer. And a straggler that reads
                # after `close` must leave no process behind.
                if not is_whole or self._closed:
                    self._stop()
            return content, is_whole

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _stop(self) -> None:
        if self._process:
            stop(self._process)
            self._process = None


def _request(
    process: subprocess.Popen[bytes], name: str, limit: int | None, at_least: int
) -> tuple[bytes, bool]:
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError):  # then there is no answer either
        process.stdin.write(f"{name}\n".encode())
        process.stdin.flush()
    header = process.stdout.readline().split()
    if len(header) == 3:
        size = int(header[2])
        if limit is not None and size > limit:
            return process.stdout.read(at_least), False
        content = process.stdout.read(size)
        if process.stdout.read(1) == b"\n":
            return content, True
    raise GitFailed(f"git could not read the object {name}.")
