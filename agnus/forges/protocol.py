"""What Agnus asks of a forge, and what decides when it may be called."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Protocol

from agnus.errors import RateLimited
from agnus.forges.values import (
    Claim,
    Event,
    InlineComment,
    ListedPull,
    Membership,
    MergeGroup,
    NewPull,
    Reaction,
    RemoteComment,
    RemoteIssue,
    RemotePull,
    RemoteRepository,
    RemoteThread,
    Run,
    StatusState,
)
from agnus.git.fetches import Remote

if TYPE_CHECKING:  # every command imports this module, and few need the configuration
    from agnus.config.forge_limits import Rates


class ForgeRefused(Exception):
    """The forge said no, and asking again will not help. The message holds its answer."""


class NotOnForge(ForgeRefused):
    """It does not exist, or our account cannot see it."""


@dataclass(frozen=True, kw_only=True)
class OAuth:
    """How people sign in. The paths are below the forge's address."""

    authorize_path: str
    token_path: str
    scopes: tuple[str, ...]  # the least that `membership` needs


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What is known of a kind of forge without calling it. Its package has them as `TRAITS`."""

    oauth: OAuth
    hosts: tuple[str, ...] = ()  # patterns for its maker's own service
    hosted_rates: "Rates | None" = None
    has_apps: bool = False
    nests_groups: bool = False
    # It stops sending after a few refusals, so a delivery that we cannot use must not be one.
    counts_refusals: bool = False

    def is_hosted(self, host: str) -> bool:
        return any(fnmatchcase(host.removeprefix("www."), each) for each in self.hosts)


class Forge(Protocol):
    """One client for one job: it is not thread-safe, and it never retries.

    A repository goes by its path on the forge. Timeouts, lost connections and server errors raise
    `TryLater`, and limits raise `RateLimited`.
    """

    supports_suggestions: bool
    edits_review_texts: bool  # so a review's own text can be the summary, which saves a write
    numbers_comments_together: bool  # those in threads, and those in the conversation
    calls: int  # API requests made so far

    def close(self) -> None: ...

    def account(self) -> str:
        """The login that our comments appear under."""

    def membership(self) -> Membership: ...

    def repository(self, name: str) -> RemoteRepository: ...

    def repositories(self, owner: str) -> list[RemoteRepository]: ...

    def install_webhook(self, target: str, url: str, secret: str) -> None:
        """Create or update the hook of a group or a repository. An App has its own: no call."""

    def remove_webhook(self, target: str, url: str) -> None:
        """Does nothing if there is none, or for an App."""

    def webhook_fault(self, target: str, repository: str, url: str) -> str:
        """Why this repository of the target sends us nothing. Empty if all is well, or unknown."""

    def missing_rights(self, repository: str) -> list[str]:
        """What posting a review takes and our credential lacks, in words. Nothing is written."""

    def remote(self, repository: str) -> Remote: ...

    def pull(self, repository: str, number: int) -> RemotePull: ...

    def updated_pulls(self, repository: str, since: datetime) -> list[ListedPull]:
        """Open and closed, the latest first. One call a page, and a bounded number of pages."""

    def activity(self, owner: str, since: datetime) -> list[tuple[str, datetime]]:
        """For each pull request of this owner's that was updated, its repository and the time.

        It takes at most ten calls, and may lag or miss some.
        """

    def committed_at(self, repository: str, sha: str) -> datetime: ...

    def open_pull(self, repository: str, pull: NewPull) -> RemotePull:
        """One that is already open between these branches is returned as it is."""

    def close_pull(self, repository: str, number: int) -> None: ...

    def merge_groups(self, repository: str) -> list[MergeGroup]:
        """Empty, at no call, on a forge whose queues need no status of their own."""

    def runs(self, repository: str, since: datetime) -> list[Run]:
        """Those that changed since then. Empty, at no call, where a status outlasts a new run."""

    def pull_url(self, repository: str, number: int) -> str:
        """Its page. This makes no call."""

    def issue(self, repository: str, number: int) -> RemoteIssue | None:
        """None if the number is a pull request's, or the issue has moved to another repository."""

    def issue_url(self, repository: str, number: int) -> str:
        """Its page. This makes no call."""

    def comment_url(self, repository: str, number: int, comment_id: str, in_thread: bool) -> str:
        """Its place on the pull request's page. This makes no call."""

    def line_url(self, repository: str, sha: str, path: str, line: int) -> str:
        """The page of a file at that commit; line 0 is the whole file. This makes no call."""

    def add_label(self, repository: str, number: int, label: str) -> None:
        """Creates the label if the repository lacks it. Safe to repeat."""

    def request_reviewers(self, repository: str, number: int, logins: Sequence[str]) -> list[str]:
        """Returns those whom the forge refused. The others are requested all the same."""

    def can_write(self, repository: str, login: str) -> bool: ...

    def set_status(
        self, repository: str, sha: str, state: StatusState, text: str, url: str, number: int = 0
    ) -> None:
        """`number` is the pull request that it is for, if any."""

    def status(self, repository: str, sha: str) -> StatusState | None:
        """Ours, as the forge shows it."""

    def post_review(
        self, repository: str, number: int, sha: str, body: str, comments: Sequence[InlineComment]
    ) -> list[InlineComment]:
        """Returns those that the forge left out, where it does not take them all or none."""

    def discard_pending_review(self, repository: str, number: int) -> None:
        """Remove what an interrupted `post_review` left unsubmitted."""

    def review_comments(self, repository: str, number: int) -> list[RemoteComment]:
        """Everyone's submitted inline comments, oldest first."""

    def reply(
        self, repository: str, number: int, first: RemoteComment, body: str, line: int
    ) -> None:
        """In the thread that `first` opens. `line` is where its code is now, or 0 if unknown."""

    def recent_threads(self, repository: str) -> list[RemoteThread]:
        """Review threads of the pull requests updated last, in a bounded number of calls."""

    def edit_review_comment(
        self, repository: str, number: int, comment_id: str, body: str
    ) -> None: ...

    def set_thread_resolved(
        self, repository: str, number: int, comment_id: str, resolved: bool
    ) -> None:
        """Does nothing where the forge, or our permissions, cannot."""

    def reactions(self, repository: str, number: int, comment_id: str) -> list[Reaction]:
        """Thumbs on an inline comment."""

    def comments(self, repository: str, number: int) -> list[RemoteComment]:
        """Everyone's comments in the conversation, oldest first."""

    def recent_comments(
        self, repository: str, since: datetime, pulls: Iterable[int], threads_of: Iterable[int]
    ) -> list[tuple[int, RemoteComment]]:
        """Those written since then, as a webhook would tell of them, each with its number.

        It reads at least the conversations of `pulls`, and the review threads of `threads_of`.
        """

    def review_texts(self, repository: str, number: int) -> list[RemoteComment]:
        """Under ids that `edit_comment` takes. Empty, at no call, unless `edits_review_texts`."""

    def post_comment(self, repository: str, number: int, body: str) -> str: ...

    def edit_comment(self, repository: str, number: int, comment_id: str, body: str) -> None: ...


class Webhooks(Protocol):
    """Reads one forge's deliveries. Header names are looked up in any letter case."""

    def claim(self, headers: Mapping[str, str], body: bytes) -> Claim:
        """Before the signature is checked, so it must be quick on any body."""

    def is_signed(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool: ...

    def delivery_id(self, headers: Mapping[str, str]) -> str:
        """Empty if the forge sent none."""

    def event(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        """None for an event that Agnus has no use for. A malformed one raises `BadInput`."""


class Throttled(RateLimited):
    """Our own limit held the call back. The wait is the job's place in a line, however long, so
    it must be neither shortened nor counted against the job."""


class Pace:
    """Holds nothing back: for a client with no database."""

    def before_call(self, *, write: bool) -> None:
        """Returns when the call may be made, or raises RateLimited."""

    def pause(self, seconds: float) -> None:
        """The forge has asked for no more calls for that long."""


UNPACED = Pace()
