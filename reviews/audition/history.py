"""The commits of a branch, and the pull request in which each was merged."""

import re
from dataclasses import dataclass

from agnus.errors import BadInput
from agnus.git.process import Git, GitFailed
from agnus.git.worktree import Worktree

MAX_COMMITS = 20_000

_LASTING = r"(?:main|master|trunk|dev|develop|development|staging)"
# These carry other people's finished work from one branch to another.
_NO_PULL_REQUEST = re.compile(
    rf"Merge (?:remote-tracking |tag |branch '[^']+' of |branch '(?:\S+/)?{_LASTING}')"
    r"|Merge .*(?:from [^/\s]+/|from |branch ')(?:(?:develop(?:ment)?|staging)(?![\w/-])|release\b)"
)
_TITLE_IN_SUBJECT = re.compile(r"Merge pull request '(.+)' \(#\d+\)")


@dataclass(frozen=True, kw_only=True)
class Commit:
    sha: str
    parents: tuple[str, ...]  # none at a root, or at a shallow clone's boundary
    authored: int
    committed: int
    message: str

    @property
    def title(self) -> str:
        """The subject; for a merge, the title of its pull request if the forge wrote that down."""
        subject, _, body = self.message.partition("\n")
        if quoted := _TITLE_IN_SUBJECT.match(subject):
            return quoted[1]
        if len(self.parents) > 1 and subject.startswith("Merge ") and body.strip():
            return body.strip().partition("\n")[0].strip()
        return subject.strip()

    @property
    def merges_pull_request(self) -> bool:
        return len(self.parents) > 1 and not _NO_PULL_REQUEST.match(self.message)


def local_git(worktree: Worktree) -> Git:
    """A partial clone would otherwise download what it lacks, and so be changed."""
    offline = Git(folder=worktree.root, settings={"protocol.allow": "never"})
    return offline.with_environment(GIT_NO_LAZY_FETCH="1", GIT_LITERAL_PATHSPECS="1")


class History:
    def __init__(self, git: Git, tip: str) -> None:
        self.commits = {commit.sha: commit for commit in _log(git, tip)}  # the newest first
        self._merged_in: dict[str, Commit | None] = {}
        self._assign_merges()

    def landing(self, commit: Commit) -> Commit:
        """The merge of its pull request, or the commit itself if it came alone."""
        return commit if commit.merges_pull_request else self._merged_in.get(commit.sha) or commit

    def came_together(self, one: Commit, other: Commit) -> bool:
        merges = [{self.landing(each), self._merged_in.get(each.sha)} for each in (one, other)]
        # "Rebase and merge" leaves no merge, but commits the whole series at one moment.
        rebased = all(each.authored < each.committed - 60 for each in (one, other))
        at_once = rebased and abs(one.committed - other.committed) <= 2
        return at_once or bool(merges[0] & merges[1] - {None})

    def _assign_merges(self) -> None:
        """Oldest first along each line of first parents, so a merge gets only what it brought."""
        tips: list[tuple[str, Commit | None]] = [(sha, None) for sha in list(self.commits)[:1]]
        while tips:
            sha, merge = tips.pop()
            while sha in self.commits and sha not in self._merged_in:
                commit, self._merged_in[sha] = self.commits[sha], merge
                sha, *sides = commit.parents or ("",)
                tips += [(side, commit if commit.merges_pull_request else merge) for side in sides]


def _log(git: Git, tip: str) -> list[Commit]:
    options = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%at %ct%n%B"]
    try:
        if not git.ask("rev-parse", "--verify", "--quiet", tip):
            raise BadInput("This branch has no commits yet, so it has no past bugs.")
        records = git.text("log", f"--max-count={MAX_COMMITS}", *options, tip, "--")
    except GitFailed as error:
        raise BadInput(f"The history cannot be read: {error}") from error
    return [_commit(record) for record in records.split("\0") if record]


def _commit(record: str) -> Commit:
    ids, times, message = record.split("\n", 2)
    sha, *parents = ids.split()
    authored, committed = (int(each or 0) for each in times.split(" "))
    return Commit(
        sha=sha,
        parents=tuple(parents),
        authored=authored,
        committed=committed,
        message=message.strip(),
    )
