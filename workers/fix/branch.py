"""Committing and pushing a checkout's work. No git hook runs, so what was reviewed is pushed."""

import os
import secrets
from collections.abc import Iterator

from agnus.errors import BadInput
from agnus.git.changes import open_change
from agnus.git.fetches import Remote
from agnus.git.process import Git, GitFailed
from agnus.git.worktree import Worktree
from reviews.analysers.secrets.scan import scan_secrets
from reviews.core.finding import Finding
from reviews.pipeline.analyse.checks import with_suspect_lines

_USERS_OWN = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSH")
_UNPUSHED = ("HEAD", "--not", "--remotes=origin")


class Branch:
    def __init__(self, worktree: Worktree) -> None:
        own = {name: value for name, value in os.environ.items() if name.startswith(_USERS_OWN)}
        self._worktree, self._git = worktree, Git(folder=worktree.root, environment=own)

    @property
    def origin(self) -> str | None:
        known = self._git.ask("config", "remote.origin.url")
        return known and self._git.text("remote", "get-url", "origin")

    @property
    def sha(self) -> str:
        return self._git.text("rev-parse", "HEAD")

    @property
    def has_conflicts(self) -> bool:
        return bool(self._git.run("ls-files", "--unmerged"))

    def on_origin(self, ref: str | None) -> str | None:
        """The branch of origin that `ref` names, if it names one."""
        full = ref and self._git.text("rev-parse", "--symbolic-full-name", ref)
        name = (full or "").removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")
        there = name and self._git.ask("rev-parse", "-q", "--verify", f"refs/remotes/origin/{name}")
        return name if there else None

    def unpushed_secrets(self) -> Iterator[Finding]:
        """In the working tree, and in each commit: one that a later fix removed is still there."""
        with self._worktree.change(self.sha) as change:
            yield from scan_secrets(with_suspect_lines(change)).findings
        for row in self._git.text("rev-list", "--no-merges", "--parents", *_UNPUSHED).splitlines():
            commit, _, parent = row.partition(" ")
            parent = parent or self._git.text("hash-object", "-t", "tree", "--stdin")
            with open_change(self._git, parent, commit) as change:
                yield from scan_secrets(with_suspect_lines(change)).findings

    def commit(self, base: str, default: str) -> str:
        """Returns the branch that holds the work: a new one, in place of either of these."""
        uncommitted = self._git.run("status", "--porcelain", "--untracked-files=all")
        if not (uncommitted or self._subjects(base)):
            raise BadInput(f"Nothing differs from {base}, so there is no pull request to open.")
        name = self._git.text("branch", "--show-current")
        if name in ("", base, default):
            name = f"agnus/fix-{secrets.token_hex(4)}"
            self._git.run("switch", "--create", name)
        self._git.run("add", "--all")
        if paths := self._git.text("diff", "--cached", "--name-only", "-z").split("\0")[:-1]:
            others = f" and {len(paths) - 1} more" if paths[1:] else ""
            self._with_an_author().run("commit", "--message", f"Change {paths[0]}{others}")
        return name

    def title(self, base: str) -> str:
        """The subject of the first commit."""
        return self._subjects(base)[-1]

    def push(self, name: str, remote: Remote) -> None:
        # Tied to the forge's address, so that the token goes nowhere else. SSH uses its own keys.
        header = f"http.{remote.url.rsplit('/', 2)[0]}/.extraHeader"
        git = self._git.with_settings(
            {header: f"Authorization: {remote.authorization}", "http.followRedirects": "false"}
        )
        git.run("push", "--set-upstream", "origin", f"refs/heads/{name}:refs/heads/{name}")

    def _subjects(self, base: str) -> list[str]:
        theirs = f"refs/remotes/origin/{base}"
        log = self._git.text("log", "--ignore-missing", "--format=%s", "HEAD", f"^{theirs}", "--")
        return log.split("\n") if log else []

    def _with_an_author(self) -> Git:
        try:
            self._git.run("var", "GIT_COMMITTER_IDENT")
        except GitFailed:  # as on a fresh CI runner
            return self._git.with_settings({"user.name": "Agnus", "user.email": "agnus@localhost"})
        return self._git
