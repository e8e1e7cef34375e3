"""What Agnus needs to know of a forge's objects, the same for every forge."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class ForgeKind(StrEnum):
    """Each is the name of a folder beside this file."""

    GITHUB = "github"
    GITEA = "gitea"  # Forgejo too
    GITLAB = "gitlab"


@dataclass(frozen=True, kw_only=True)
class Credentials:
    kind: ForgeKind
    base_url: str  # as in a browser, with no trailing slash: `https://github.com`
    owner: str  # whose GitHub App installation to act as
    token: str = field(default="", repr=False)
    app_id: str = ""
    private_key: str = field(default="", repr=False)
    # The forge's id of a repository, by its path, where Agnus knows it already.
    id_of: Callable[[str], str | None] = field(default=lambda path: None, repr=False)


@dataclass(frozen=True, kw_only=True)
class RemoteRepository:
    name: str  # its path: `owner/name`, with any groups in between
    forge_id: str  # survives a rename
    private: bool
    default_branch: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class RemotePull:
    number: int
    title: str
    description: str
    author: str
    head_sha: str
    base_ref: str
    base_sha: str  # may be empty in a list or a webhook
    draft: bool
    open: bool
    merged: bool
    head_ref: str = field(default="", compare=False)  # the name of its branch
    labels: tuple[str, ...] = field(default=(), compare=False)
    # The merge, the squash, or the last commit of a rebase. Empty until it is merged.
    merge_commit: str = field(default="", compare=False)
    repository_id: str | None = field(default=None, compare=False)  # the forge's, of its base

    def is_outside(self, forge_id: str | None) -> bool:
        """Whether the name that it was asked for by has passed to another repository."""
        return bool(forge_id and self.repository_id) and forge_id != self.repository_id


@dataclass(frozen=True, kw_only=True)
class ListedPull:
    pull: RemotePull
    opened_at: datetime
    updated_at: datetime  # a comment or a label moves it too


@dataclass(frozen=True, kw_only=True)
class NewPull:
    head: str  # a branch of the same repository
    base: str
    title: str
    description: str


@dataclass(frozen=True, kw_only=True)
class RemoteIssue:
    title: str
    description: str


@dataclass(frozen=True, kw_only=True)
class RemoteComment:
    id: str
    author: str
    body: str
    by_bot: bool = False
    created_at: datetime | None = None
    # The first comment of the review thread that it is in; None outside a review thread.
    thread_id: str | None = None
    may_have_reactions: bool = True  # False where the forge's counts rule them out
    may_be_reply: bool = field(default=False, compare=False)  # Gitea's webhooks do not say
    # Of one in a review thread. The line is in the new file, or 0.
    path: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class RemoteThread:
    number: int  # of its pull request
    merged: bool
    path: str
    comments: tuple[RemoteComment, ...]  # oldest first, and at least one
    # None where the forge does not say.
    resolved: bool | None = None
    outdated: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Reaction:
    id: str
    author: str
    approves: bool  # thumbs up or thumbs down; other reactions are left out
    created_at: datetime
    by_bot: bool = False


@dataclass(frozen=True, kw_only=True)
class InlineComment:
    path: str
    line: int  # in the new file
    end_line: int | None = None  # in the same hunk
    body: str


@dataclass(frozen=True, kw_only=True)
class Membership:
    """Of the person whose token the client has."""

    user_id: str
    login: str
    email: str = ""
    groups: tuple[str, ...]  # the paths of their organisations, groups and teams
    repositories: tuple[str, ...]  # the ids of those whose code they were given access to


class StatusState(StrEnum):
    PENDING = "pending"
    SUCCESS = "success"
    FAILURE = "failure"
    ERROR = "error"


@dataclass(frozen=True, kw_only=True)
class PullChanged:
    """Opened, reopened, made ready, pushed to, or given another base branch."""

    repository: RemoteRepository
    pull: RemotePull
    sender: str = field(default="", compare=False)  # who did it


@dataclass(frozen=True, kw_only=True)
class PullEdited:
    """Its title or its labels."""

    repository: RemoteRepository
    pull: RemotePull
    sender: str
    added_labels: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PullClosed:
    repository: RemoteRepository
    pull: RemotePull


@dataclass(frozen=True, kw_only=True)
class Commented:
    """A new comment on a pull request, in its conversation or in a review thread."""

    repository: RemoteRepository
    number: int
    comment: RemoteComment


@dataclass(frozen=True, kw_only=True)
class RepositoryChanged:
    """Renamed, or made public or private."""

    repository: RemoteRepository


@dataclass(frozen=True, kw_only=True)
class Run:
    """A new run of a pull request's checks, which may lack our status."""

    id: str
    sha: str
    number: int | None


@dataclass(frozen=True, kw_only=True)
class ChecksRestarted:
    repository: RemoteRepository
    run: Run


@dataclass(frozen=True, kw_only=True)
class MergeGroup:
    """A commit that a merge queue is testing."""

    sha: str
    numbers: tuple[int, ...]  # of the pull requests in it, its own first


@dataclass(frozen=True, kw_only=True)
class MergeQueued:
    repository: RemoteRepository
    sha: str  # of the group


Event = (
    PullChanged
    | PullEdited
    | PullClosed
    | Commented
    | RepositoryChanged
    | ChecksRestarted
    | MergeQueued
)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Whom a delivery says it is from. It only picks the secrets to try."""

    forge_id: str | None = None
    name: str = ""  # a repository's path, or only an owner
    app_id: str = ""


def by_age(forge_id: str) -> tuple[int, str]:
    """A sort key. Ids that are numbers grow."""
    return len(forge_id), forge_id
