"""The calls that are the same on every forge whose API follows GitHub's."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote

from pydantic import OnErrorOmit

from agnus.forges import shapes
from agnus.forges.api import STATUS_CONTEXT, Api, fitted, moment, repository_path, segment
from agnus.forges.protocol import NotOnForge
from agnus.forges.replies import Forbidden, Unprocessable
from agnus.forges.rights import Right
from agnus.forges.values import (
    ListedPull,
    Membership,
    MergeGroup,
    NewPull,
    RemoteComment,
    RemoteIssue,
    RemotePull,
    RemoteRepository,
    Run,
    StatusState,
)
from agnus.git.fetches import Remote

LABEL_COLOUR = "d93f0b"
MAX_PAGES_OF_PULLS = 10
_FOUR_BYTE_CHARACTERS = re.compile("[\U00010000-\U0010ffff]")  # GitHub refuses them in a status


class RestForge(ABC):
    description_cap: int
    pull_page: str  # the word before the number, in a pull request's address
    file_page: str  # and before the commit, in a file's
    thread_anchor: str  # and before the id of a comment in a thread
    latest_first: str  # the query that sorts pull requests by their last update
    commit_path: str  # of one commit without its diff, below the repository's path
    rights: Sequence[Right]

    def __init__(self, api: Api, base_url: str) -> None:
        self._api = api
        self._base_url = base_url
        self._login = ""

    @property
    def calls(self) -> int:
        return self._api.calls

    @calls.setter
    def calls(self, count: int) -> None:
        self._api.calls = count

    def close(self) -> None:
        self._api.close()

    def account(self) -> str:
        self._login = self._login or self._api.call("GET", "/user").read(shapes.User).login
        return self._login

    def membership(self) -> Membership:
        user = self._api.call("GET", "/user").read(shapes.Profile)
        listed = self._api.every(shapes.OwnRepository, "/user/repos")
        return Membership(
            user_id=str(user.id),
            login=user.login,
            email=user.email or "",
            groups=tuple(self._own_groups()),
            repositories=tuple(str(each.id) for each in listed if each.permissions.pull),
        )

    def repository(self, name: str) -> RemoteRepository:
        return self._api.call("GET", repository_path(name)).read(shapes.Repository).value()

    def remove_webhook(self, target: str, url: str) -> None:
        path = self._hooks_path(target)
        for hook in self._hooks_to(url, path):
            self._api.call("DELETE", f"{path}/{hook.id}")

    def webhook_fault(self, target: str, repository: str, url: str) -> str:
        try:
            hooks = self._hooks_to(url, self._hooks_path(target))
        except (NotOnForge, Forbidden):
            return ""
        if not hooks:
            return f"{target} has no webhook to {url}."
        return (
            "" if any(hook.active for hook in hooks) else f"The webhook of {target} is turned off."
        )

    def missing_rights(self, repository: str) -> list[str]:
        return [right.name for right in self.rights if not right.is_held(self._api, repository)]

    def remote(self, repository: str) -> Remote:
        login = b64encode(f"x-access-token:{self._api.token()}".encode()).decode()
        path = repository_path(repository).removeprefix("/repos")
        return Remote(
            url=f"{self._base_url}{path}.git",
            authorization=f"Basic {login}",
            head_ref="refs/pull/{number}/head",
        )

    def pull(self, repository: str, number: int) -> RemotePull:
        path = f"{repository_path(repository)}/pulls/{number}"
        return self._api.call("GET", path).read(shapes.Pull).value()

    def updated_pulls(self, repository: str, since: datetime) -> list[ListedPull]:
        query = f"state=all&{self.latest_first}&{self._api.page_size}"
        found: dict[int, ListedPull] = {}
        for page in range(1, MAX_PAGES_OF_PULLS + 1):
            path = f"{repository_path(repository)}/pulls?{query}&page={page}"
            reply = self._api.call("GET", path)
            # One whose branches are gone must not make the others unreadable.
            for each in reply.items(OnErrorOmit[shapes.ListedPull]):
                if each.updated_at < since:
                    return list(found.values())
                found.setdefault(each.number, each.listed())  # pages shift while they are read
            if 'rel="next"' not in reply.headers.get("link", ""):
                break
        return list(found.values())

    def committed_at(self, repository: str, sha: str) -> datetime:
        path = repository_path(repository) + self.commit_path.format(segment(sha))
        return self._api.call("GET", path).read(shapes.Commit).commit.committer.date

    def open_pull(self, repository: str, pull: NewPull) -> RemotePull:
        if number := self._open_between(repository, pull.head, pull.base):
            return self.pull(repository, number)
        sent = {"head": pull.head, "base": pull.base, "title": pull.title, "body": pull.description}
        path = f"{repository_path(repository)}/pulls"
        return self._api.call("POST", path, sent).read(shapes.Pull).value()

    def close_pull(self, repository: str, number: int) -> None:
        path = f"{repository_path(repository)}/pulls/{number}"
        self._api.call("PATCH", path, {"state": "closed"})

    def merge_groups(self, repository: str) -> list[MergeGroup]:
        return []

    def runs(self, repository: str, since: datetime) -> list[Run]:
        return []

    def pull_url(self, repository: str, number: int) -> str:
        return f"{self._base_url}/{repository}/{self.pull_page}/{number}"

    def issue(self, repository: str, number: int) -> RemoteIssue | None:
        path = f"{repository_path(repository)}/issues/{number}"
        issue = self._api.call("GET", path).read(shapes.Issue)
        # The call follows a transferred issue, perhaps into a repository that is more private.
        has_moved = f"/{repository}/issues/".lower() not in issue.html_url.lower()
        if issue.pull_request or has_moved:
            return None
        return RemoteIssue(title=issue.title, description=issue.body or "")

    def issue_url(self, repository: str, number: int) -> str:
        return f"{self._base_url}/{repository}/issues/{number}"

    def comment_url(self, repository: str, number: int, comment_id: str, in_thread: bool) -> str:
        anchor = self.thread_anchor if in_thread else "issuecomment-"
        return f"{self.pull_url(repository, number)}#{anchor}{comment_id}"

    def reply(
        self, repository: str, number: int, first: RemoteComment, body: str, line: int
    ) -> None:
        path = f"{repository_path(repository)}/pulls/{number}/comments/{first.id}/replies"
        self._api.call("POST", path, {"body": body})

    def line_url(self, repository: str, sha: str, path: str, line: int) -> str:
        page = f"{self._base_url}/{repository}/{self.file_page}/{sha}/{quote(path)}"
        return f"{page}#L{line}" if line else page

    def request_reviewers(self, repository: str, number: int, logins: Sequence[str]) -> list[str]:
        path = f"{repository_path(repository)}/pulls/{number}/requested_reviewers"
        refused = []
        # One at a time, as a forge refuses a whole list over one name.
        for login in logins:
            try:
                self._api.call("POST", path, {"reviewers": [login]})
            except (NotOnForge, Unprocessable, Forbidden):
                refused.append(login)
        return refused

    def set_status(
        self, repository: str, sha: str, state: StatusState, text: str, url: str, number: int = 0
    ) -> None:
        description = fitted(
            _FOUR_BYTE_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text), self.description_cap
        )
        status = {
            "context": STATUS_CONTEXT,
            "state": str(state),
            "description": description,
            "target_url": url or None,
        }
        self._api.call("POST", f"{repository_path(repository)}/statuses/{segment(sha)}", status)

    def status(self, repository: str, sha: str) -> StatusState | None:
        path = f"{repository_path(repository)}/commits/{segment(sha)}/statuses"
        ours = (s for s in self._api.every(shapes.Status, path) if s.context == STATUS_CONTEXT)
        latest = max(ours, key=lambda each: each.id, default=None)
        return StatusState(latest.state) if latest else None

    def comments(self, repository: str, number: int) -> list[RemoteComment]:
        path = f"{repository_path(repository)}/issues/{number}/comments"
        return [comment.value() for comment in self._api.every(shapes.Comment, path)]

    def _recent_in_conversations(
        self, repository: str, since: datetime
    ) -> list[tuple[int, RemoteComment]]:
        listed = self._comments_since(f"{repository_path(repository)}/issues/comments", since)
        return [(comment.number, comment.value()) for comment in listed]

    def _comments_since(self, path: str, since: datetime) -> list[shapes.PlacedComment]:
        return self._api.every(shapes.PlacedComment, f"{path}?since={moment(since)}")

    def review_texts(self, repository: str, number: int) -> list[RemoteComment]:
        return []

    def post_comment(self, repository: str, number: int, body: str) -> str:
        path = f"{repository_path(repository)}/issues/{number}/comments"
        return str(self._api.call("POST", path, {"body": body}).read(shapes.Created).id)

    def edit_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        path = f"{repository_path(repository)}/issues/comments/{comment_id}"
        self._api.call("PATCH", path, {"body": body})

    @abstractmethod
    def _open_between(self, repository: str, head: str, base: str) -> int | None:
        """The number of the open pull request between two of the repository's own branches."""

    @abstractmethod
    def _own_groups(self) -> list[str]: ...

    @abstractmethod
    def _hooks_path(self, target: str) -> str: ...

    def _permits_writing(self, repository: str, login: str) -> bool:
        path = f"{repository_path(repository)}/collaborators/{segment(login)}/permission"
        return self._api.call("GET", path).read(shapes.Permission).can_write

    def _hooks_to(self, url: str, path: str) -> list[shapes.Hook]:
        return [hook for hook in self._api.every(shapes.Hook, path) if hook.config.url == url]
