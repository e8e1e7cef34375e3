"""A developer's own checkout."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from agnus.diffs import Change, Tree
from agnus.diffs.paths import stays_inside
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.diffs.text import decode_file, storable
from agnus.errors import BadInput
from agnus.git.changes import open_change
from agnus.git.log import Commit, commits_between, commits_touching
from agnus.git.objects import object_id
from agnus.git.process import Git, GitFailed
from agnus.git.snapshot import blinded, snapshot
from agnus.git.trees import open_tree

_ORIGINS = "refs/remotes/origin"
_MAIN_BRANCHES = [
    f"{place}/{name}"
    for name in ("main", "master", "trunk", "develop")
    for place in (_ORIGINS, "refs/heads")
]
_SAVER = {"user.name": "Agnus", "user.email": "agnus@localhost"}
_SAVED = "The working tree before agnus fix"
_WORD = re.compile(r"[\w$#]+")
_GREP = (
    "grep -I -z --only-matching --word-regexp --extended-regexp --no-color "
    "--no-line-number --no-column --no-textconv --no-recurse-submodules"
)
_ORIGIN = re.compile(
    r"(?:(?!file:)\w+://(?:[^/]*@)?(?P<host>[^/:]+)[^/]*/|(?:[^/:]*@)?(?P<scp>[^/:]+):(?!//))"
    r"/?(?P<path>[^/]+(?:/[^/]+?)+?)(?:\.git)?/?"
)


@contextmanager
def _as_bad_input() -> Iterator[None]:
    """Nothing retries a local review: the user has to put the repository right."""
    try:
        yield
    except GitFailed as error:
        raise BadInput(str(error)) from error


class Worktree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._git = Git(folder=self.root)

    @classmethod
    def find(cls, start: Path) -> "Worktree | None":
        """The checkout that holds this folder."""
        try:
            root = Git(folder=start).run("rev-parse", "--show-toplevel")
        except GitFailed as error:
            if "not a git repository" in str(error) or "in a work tree" in str(error):
                return None
            raise BadInput(str(error)) from error
        return cls(Path(os.fsdecode(root.removesuffix(b"\n"))))

    @cached_property
    def _origin(self) -> re.Match[str] | None:
        with _as_bad_input():
            return _ORIGIN.fullmatch(self._git.ask("config", "remote.origin.url") or "")

    @property
    def name(self) -> str | None:
        """The path in the address of `origin`, such as `owner/name`."""
        return self._origin["path"] if self._origin else None

    @property
    def served_name(self) -> str | None:
        """With its host, by which the service tells it from one of that path on another forge."""
        found = self._origin
        return f"{found['path']}@{found['host'] or found['scp']}" if found else None

    def read(self, path: str) -> str | None:
        """A regular file's text as it is on disk, unless a symlink lies on the way to it."""
        file = self.root / path
        try:
            if not stays_inside(path) or Path(os.path.realpath(file)) != file or not file.is_file():
                return None
            with file.open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except OSError:
            return None
        return storable(decode_file(content)) if len(content) <= MAX_FILE_BYTES else None

    def commits(self, sha: str, paths: Sequence[str]) -> list[Commit]:
        return commits_touching(self._git, sha, paths)

    def commits_between(self, base_sha: str, head_sha: str | None = None) -> list[Commit]:
        """By default, up to HEAD."""
        head = head_sha or self.head()
        return commits_between(self._git, base_sha, head) if head else []

    def head(self) -> str | None:
        """None before the first commit."""
        with _as_bad_input():
            return self._commit("HEAD")

    def paths(self) -> list[str]:
        """Tracked or not, unless git ignores them."""
        with _as_bad_input():
            listed = self._git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return listed.split("\0")[:-1]

    def ignores(self, path: str) -> bool:
        """Whether git leaves out a file at this path, which need not exist."""
        with _as_bad_input():
            # After `./`, a leading colon is part of the name.
            return self._git.ask("check-ignore", "--quiet", "--", f"./{path}") is not None

    def grep(
        self, words: Collection[str], *, extensions: Collection[str], commit: str | None = None
    ) -> Mapping[str, set[str]]:
        """For each word, the files that hold it whole: those on disk, or those of a commit."""
        pattern = "|".join(word.replace("$", "[$]") for word in words if _WORD.fullmatch(word))
        found: dict[str, set[str]] = {}
        if pattern:
            files = [f":(icase)*.{extension}" for extension in extensions]
            where = object_id(commit) if commit else "--untracked"
            with _as_bad_input():
                rows = self._git.ask(*_GREP.split(), "-e", pattern, where, "--", *files) or ""
            for row in re.finditer(r"([^\0]+)\0(.*)\n", rows + "\n"):
                found.setdefault(row[2], set()).add(row[1].removeprefix(f"{where}:"))
        return found

    def main_branch(self) -> str:
        with _as_bad_input():
            default = self._git.ask("symbolic-ref", "--quiet", f"{_ORIGINS}/HEAD") or ""
            names = [*filter(None, [default]), *_MAIN_BRANCHES]
            found = self._git.text("for-each-ref", "--format=%(refname)", *names).split("\n")
        if name := next((each for each in names if each in found), None):
            return name
        raise BadInput("No main branch was found. Name the one to compare with: `--base REF`.")

    @staticmethod
    def is_surely_main(branch: str) -> bool:
        """A clone of a checkout takes the branch that was checked out there for the default."""
        return branch in _MAIN_BRANCHES

    def base(self, ref: str | None = None) -> str:
        """The commit where HEAD left `ref`, or the main branch."""
        with _as_bad_input():
            head = self._commit("HEAD")
            if ref is None and head is None:
                return self._git.text("hash-object", "-t", "tree", "--stdin")  # the empty tree
            other = self._commit(self.main_branch() if ref is None else ref)
            if other is None:
                raise BadInput(f"{ref!r} is not a branch, tag or commit of this repository.")
            fork = self._git.ask("merge-base", head, other) if head else other
        if fork is None:
            raise BadInput(
                f"HEAD shares no history with {ref or 'the main branch'}. "
                "In a shallow clone, run `git fetch --unshallow` first."
            )
        return fork

    @contextmanager
    def tree(self, sha: str) -> Iterator[Tree]:
        with _as_bad_input(), open_tree(self._git, sha) as tree:
            yield tree

    @contextmanager
    def change(self, base_sha: str) -> Iterator[Change]:
        """From the base to the working tree, with the untracked files that are not ignored."""
        with (
            _as_bad_input(),
            snapshot(self._git, base_sha) as (git, tree),
            open_change(git, base_sha, tree) as change,
        ):
            yield change

    @contextmanager
    def committed_change(self, base_sha: str, head_sha: str) -> Iterator[Change]:
        with (
            _as_bad_input(),
            blinded(self._git) as git,
            open_change(git, base_sha, head_sha) as change,
        ):
            yield change

    def content_id(self) -> str:
        """Changes whenever a file that git does not ignore does."""
        with _as_bad_input(), snapshot(self._git, self.head()) as (_, tree):
            return tree

    def save(self) -> str:
        """Keeps the files, untracked ones too, as a commit on no branch. Returns its ref."""
        with _as_bad_input(), snapshot(self._git, self.head(), keep=True) as (_, tree):
            parent = ["-p", head] if (head := self._commit("HEAD")) else []
            git = self._git.with_settings(_SAVER)
            commit = git.text("commit-tree", "--no-gpg-sign", *parent, "-m", _SAVED, tree)
            ref = f"refs/agnus/before-fix/{commit[:12]}"
            git.run("update-ref", ref, commit)
        return ref

    def _commit(self, ref: str) -> str | None:
        if ref.startswith(("-", "^")) or "\0" in ref:
            return None
        return self._git.ask("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
