"""One bare copy of a repository, from which reviews read its code."""

import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from agnus.diffs import Change, Tree, decode
from agnus.errors import BadInput, TryLater
from agnus.git import fetches
from agnus.git.changes import open_change
from agnus.git.fetches import Remote, transfer
from agnus.git.log import Commit, commits_between, commits_touching
from agnus.git.objects import object_id
from agnus.git.process import Git
from agnus.git.trees import open_tree
from agnus.threads import about_to_wait

KEEP_PULLS_DAYS = 14

_NOT_IN_A_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|^$")
_FETCH = "fetch --quiet --no-tags --no-recurse-submodules --no-write-fetch-head"
_LEFTOVERS = ("*.lock", "refs/**/*.lock", "objects/*.lock", "objects/info/**/*.lock")


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._ready = self.path / "agnus-ready"
        self._fetched = self.path / "agnus-fetched"  # a file for each pull request, for its mtime
        self._git = Git(folder=self.path).with_environment(
            GIT_DIR=str(self.path),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
            GIT_ALLOW_PROTOCOL="http:https",
            SSH_ASKPASS="",
        )

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """No process removes or compacts the mirror during this block. Others may use it too."""
        while True:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with _flocked(self.path, fcntl.LOCK_SH) as held:
                if held:
                    self.path.touch()  # for `used_at`
                    yield
                    return

    def used_at(self) -> float:
        return self.path.stat().st_mtime

    def remove(self) -> bool:
        """False if it is in use."""
        with _vacant(self.path) as unused:
            if unused:
                self._ready.unlink(missing_ok=True)  # first, in case we are killed halfway
                shutil.rmtree(self.path)
            return unused

    def compact(self) -> bool:
        """Drop the pull requests that were not fetched lately. False if the mirror is in use."""
        long_ago = time.time() - KEEP_PULLS_DAYS * 86400
        with _vacant(self.path) as unused:
            old = [each for each in self._fetched.glob("*") if each.stat().st_mtime < long_ago]
            if unused and old:
                used_at = self.used_at()
                for marker in old:
                    self._git.run("update-ref", "-d", _pull_ref(int(marker.name)))
                    marker.unlink()
                self._git.run("gc", "--quiet", "--prune=now", timeout=fetches.TIMEOUT_SECONDS)
                os.utime(self.path, (used_at, used_at))
            return unused

    def fetch(self, remote: Remote, *, number: int, head_sha: str, base_ref: str) -> str:
        """Fetches a pull request and its base branch, and returns that branch's tip."""
        head_sha, pull = object_id(head_sha), _pull_ref(number)
        with self.in_use():
            theirs = remote.head_ref.format(number=number, sha=head_sha)
            tip = self._fetch(remote, base_ref, head_sha, f"+{theirs}:{pull}")
            self._fetched.mkdir(exist_ok=True)
            (self._fetched / str(number)).touch()
            if not self.has(head_sha):
                raise TryLater(f"Commit {head_sha[:12]} has not reached pull request {number} yet.")
        return tip

    def fetch_branch(self, remote: Remote, branch: str) -> str | None:
        """Returns its tip, or None if there is no such branch, as in an empty repository."""
        ref = _branch_ref(branch)
        with self.in_use():
            # A new mirror must know which hash the repository uses before it can fetch.
            rows = decode(transfer(self._git, remote, "ls-remote", ref)).splitlines()
            sha = next((row.partition("\t")[0] for row in rows if row.endswith(f"\t{ref}")), None)
            return self._fetch(remote, branch, object_id(sha)) if sha else None

    def has(self, sha: str) -> bool:
        commit = f"{object_id(sha)}^{{commit}}"
        return self._ready.exists() and bool(self._git.ask("rev-parse", "--verify", "-q", commit))

    def commits(self, sha: str, paths: Sequence[str]) -> list[Commit]:
        return commits_touching(self._git, sha, paths)

    def commits_between(self, base_sha: str, head_sha: str) -> list[Commit]:
        return commits_between(self._git, base_sha, head_sha)

    def fork(self, base_sha: str, head_sha: str) -> str | None:
        """The commit where the head left the base."""
        return self._git.ask("merge-base", object_id(base_sha), object_id(head_sha))

    @contextmanager
    def change(self, base_sha: str, head_sha: str) -> Iterator[Change]:
        """What the head changed since it left the base."""
        with self.in_use():
            fork = self.fork(base_sha, head_sha)
            if fork is None:
                raise BadInput("The pull request shares no history with its base branch.")
            with open_change(self._git, fork, head_sha) as change:
                yield change

    @contextmanager
    def tree(self, sha: str) -> Iterator[Tree]:
        with self.in_use(), open_tree(self._git, sha) as tree:
            yield tree

    @contextmanager
    def reading(self) -> Iterator[Git]:
        """For commands that change nothing."""
        with self.in_use():
            yield self._git.with_environment(GIT_LITERAL_PATHSPECS="1")

    def _fetch(self, remote: Remote, branch: str, any_sha: str, *refspecs: str) -> str:
        ref = _branch_ref(branch)
        # Under their own names, a branch `a` would stand in the way of a later `a/b`.
        base = f"refs/bases/{hashlib.sha256(branch.encode()).hexdigest()}"

        def fetch(wanted: Sequence[str]) -> None:
            with self._locked():
                self._prepare(any_sha)
                transfer(self._git, remote, _FETCH, *wanted)

        about_to_wait()
        fetches.fetch_together(self.path, [*refspecs, f"+{ref}:{base}"], fetch)
        return self._git.text("rev-parse", "--verify", base)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(self.path / "agnus-writer", timeout=fetches.TIMEOUT_SECONDS):
                yield
        except Timeout as error:
            raise TryLater(fetches.BUSY) from error

    def _prepare(self, sha: str) -> None:
        # We are the only writer, so these were left by one that was killed.
        for pattern in (*_LEFTOVERS, "objects/pack/tmp_*"):
            for leftover in self.path.glob(pattern):
                leftover.unlink(missing_ok=True)
        if not all((self.path / name).exists() for name in (self._ready.name, "objects", "refs")):
            for name in ("HEAD", "config"):
                (self.path / name).unlink(missing_ok=True)
            hashing = "sha1" if len(sha) == 40 else "sha256"
            self._git.run("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}")
            self._ready.touch()


def _pull_ref(number: int) -> str:
    """In the mirror, whatever the forge calls it."""
    return f"refs/pull/{number:d}/head"


def _branch_ref(branch: str) -> str:
    if _NOT_IN_A_BRANCH.search(branch):
        raise BadInput(f"{branch[:200]!r} is not a branch name.")
    return f"refs/heads/{branch}"


def _vacant(folder: Path) -> AbstractContextManager[bool]:
    """Whether nobody uses it. If so, new users wait for the block to end."""
    return _flocked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def _flocked(folder: Path, mode: int) -> Iterator[bool]:
    with ExitStack() as opened:
        held = False
        with suppress(FileNotFoundError, BlockingIOError):
            handle = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, handle)
            fcntl.flock(handle, mode)
            # It may have been removed, and made again, while we waited.
            held = os.path.samestat(os.fstat(handle), folder.stat())
        yield held
