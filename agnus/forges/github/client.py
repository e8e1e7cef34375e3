"""The `Forge` protocol on GitHub."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from urllib.parse import urlencode

from agnus.forges import shapes
from agnus.forges.api import MAX_PAGES_OF_ACTIVITY, moment, repository_path, segment
from agnus.forges.github.api import GitHubApi
from agnus.forges.github.graphql import Threads
from agnus.forges.github.history import recent_threads
from agnus.forges.github.queue import merge_groups
from agnus.forges.github.webhooks import EVENTS
from agnus.forges.protocol import NotOnForge, Pace
from agnus.forges.replies import Forbidden, Unprocessable
from agnus.forges.rest import LABEL_COLOUR, RestForge
from agnus.forges.rights import NO_COMMIT, Right
from agnus.forges.values import (
    Credentials,
    InlineComment,
    MergeGroup,
    Reaction,
    RemoteComment,
    RemoteRepository,
    RemoteThread,
)


class _Installed(shapes.Shape):
    repositories: list[shapes.Repository]


class _InOrganisation(shapes.Shape):
    organization: shapes.User
    slug: str = ""  # of a team


_REVIEW = "review-"  # reviews are numbered apart from comments


class _Hit(shapes.Shape):
    repository_url: shapes.Text
    updated_at: shapes.Moment


class _Hits(shapes.Shape):
    items: list[_Hit]


class _Review(shapes.Created):
    user: shapes.User | None = None
    body: shapes.Text | None = None


class Client(RestForge):
    supports_suggestions = True
    edits_review_texts = True
    numbers_comments_together = False
    description_cap = 140
    pull_page = "pull"
    file_page = "blob"
    thread_anchor = "discussion_r"
    latest_first = "sort=updated&direction=desc"
    commit_path = "/commits/{}?per_page=1"
    rights = (
        Right(
            name="comment (Pull requests: write, or the scope repo)",
            path="/pulls",
            body={"head": "", "base": ""},
            hidden=True,
        ),
        Right(
            name="set statuses (Commit statuses: write, or the scope repo, and write access)",
            path=f"/statuses/{NO_COMMIT}",
            body={"state": "pending"},
            hidden=True,
        ),
    )

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        api = GitHubApi(credentials, pace)
        super().__init__(api, credentials.base_url)
        self._github = api
        self._app = api.app
        self._threads = Threads(api)

    def account(self) -> str:
        return self._app.access().login if self._app else super().account()

    def repositories(self, owner: str) -> list[RemoteRepository]:
        if self._app:
            found = self._api.every(
                shapes.Repository,
                "/installation/repositories",
                lambda reply: reply.read(_Installed).repositories,
            )
            return _owned_by(owner, found)
        try:
            found = self._api.every(shapes.Repository, f"/orgs/{segment(owner)}/repos")
        except NotOnForge:
            # A user's own list leaves out private repositories; the token's list has them.
            if owned := _owned_by(owner, self._api.every(shapes.Repository, "/user/repos")):
                return owned
            raise
        return _owned_by(owner, found)

    def install_webhook(self, target: str, url: str, secret: str) -> None:
        if self._app:
            return
        path = self._hooks_path(target)
        try:
            ours = self._hooks_to(url, path)
        except NotOnForge as refusal:
            raise NotOnForge(
                f"Cannot manage the webhooks of {target}: that takes admin access to a repository"
                " or an organisation. A personal account has no webhook of its own, so connect its"
                f" repositories one by one, or use a GitHub App. {refusal}"
            ) from None
        config = {"url": url, "secret": secret, "content_type": "json", "insecure_ssl": "0"}
        hook = {"active": True, "events": list(EVENTS), "config": config}
        method, path = ("PATCH", f"{path}/{ours[0].id}") if ours else ("POST", path)
        hook |= {} if ours else {"name": "web"}
        try:
            self._api.call(method, path, hook)
        except Unprocessable:  # a server from before merge queues does not know their event
            events = [each for each in EVENTS if each != "merge_group"]
            self._api.call(method, path, hook | {"events": events})

    def webhook_fault(self, target: str, repository: str, url: str) -> str:
        return "" if self._app else super().webhook_fault(target, repository, url)

    def activity(self, owner: str, since: datetime) -> list[tuple[str, datetime]]:
        query = urlencode({"q": f"is:pr user:{owner} updated:>={moment(since)}", "sort": "updated"})
        hits = self._api.every(
            _Hit,
            f"/search/issues?{query}",
            lambda reply: reply.read(_Hits).items,
            pages=MAX_PAGES_OF_ACTIVITY,
        )
        return [("/".join(each.repository_url.split("/")[-2:]), each.updated_at) for each in hits]

    def merge_groups(self, repository: str) -> list[MergeGroup]:
        return merge_groups(self._api, repository)

    def remove_webhook(self, target: str, url: str) -> None:
        if not self._app:
            super().remove_webhook(target, url)

    def missing_rights(self, repository: str) -> list[str]:
        missing = super().missing_rights(repository)
        if missing and self._app:
            self._app.forget()  # a token keeps the permissions that it was granted with
        return missing

    def add_label(self, repository: str, number: int, label: str) -> None:
        path = repository_path(repository)
        with suppress(Unprocessable):  # it exists
            self._api.call("POST", f"{path}/labels", {"name": label, "color": LABEL_COLOUR})
        self._api.call("POST", f"{path}/issues/{number}/labels", {"labels": [label]})

    def can_write(self, repository: str, login: str) -> bool:
        try:
            return self._permits_writing(repository, login)
        except NotOnForge:
            return False

    def post_review(
        self, repository: str, number: int, sha: str, body: str, comments: Sequence[InlineComment]
    ) -> list[InlineComment]:
        review = {
            "commit_id": sha,
            "event": "COMMENT",
            "body": body,
            "comments": [_anchored(comment) for comment in comments],
        }
        self._api.call("POST", f"{repository_path(repository)}/pulls/{number}/reviews", review)
        return []

    def review_texts(self, repository: str, number: int) -> list[RemoteComment]:
        path = f"{repository_path(repository)}/pulls/{number}/reviews"
        return [
            RemoteComment(id=f"{_REVIEW}{each.id}", author=each.user.login, body=each.body or "")
            for each in self._api.every(_Review, path)
            if each.user
        ]

    def edit_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        if not comment_id.startswith(_REVIEW):
            return super().edit_comment(repository, number, comment_id, body)
        path = f"{repository_path(repository)}/pulls/{number}/reviews"
        self._api.call("PUT", f"{path}/{comment_id.removeprefix(_REVIEW)}", {"body": body})
        return None

    def discard_pending_review(self, repository: str, number: int) -> None:
        """GitHub takes a review whole or not at all. A pending one is a person's own draft."""

    def review_comments(self, repository: str, number: int) -> list[RemoteComment]:
        path = f"{repository_path(repository)}/pulls/{number}/comments"
        return [
            comment.value(thread_id=comment.in_reply_to_id or comment.id)
            for comment in sorted(self._api.every(shapes.Comment, path), key=lambda c: c.id)
        ]

    def recent_comments(
        self, repository: str, since: datetime, pulls: Iterable[int], threads_of: Iterable[int]
    ) -> list[tuple[int, RemoteComment]]:
        inline = self._comments_since(f"{repository_path(repository)}/pulls/comments", since)
        threaded = [(c.number, c.value(thread_id=c.in_reply_to_id or c.id)) for c in inline]
        return [*self._recent_in_conversations(repository, since), *threaded]

    def recent_threads(self, repository: str) -> list[RemoteThread]:
        return recent_threads(self._github, repository)

    def edit_review_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        path = f"{repository_path(repository)}/pulls/comments/{comment_id}"
        self._api.call("PATCH", path, {"body": body})

    def set_thread_resolved(
        self, repository: str, number: int, comment_id: str, resolved: bool
    ) -> None:
        with suppress(Forbidden):  # it takes write access to contents, which Agnus can do without
            self._threads.set_resolved(repository, number, comment_id, resolved)

    def reactions(self, repository: str, number: int, comment_id: str) -> list[Reaction]:
        path = f"{repository_path(repository)}/pulls/comments/{comment_id}/reactions"
        return [
            reaction.value(reaction.id)
            for reaction in self._api.every(shapes.Reaction, path)
            if reaction.is_thumb
        ]

    def _own_groups(self) -> list[str]:
        found = []
        for path in ("/user/memberships/orgs?state=active", "/user/teams"):
            with suppress(Forbidden, NotOnForge):  # an App may lack the permission
                found += self._api.every(_InOrganisation, path)
        return [f"{each.organization.login}/{each.slug}".rstrip("/") for each in found]

    def _hooks_path(self, target: str) -> str:
        place = repository_path(target) if "/" in target else f"/orgs/{segment(target)}"
        return f"{place}/hooks"

    def _open_between(self, repository: str, head: str, base: str) -> int | None:
        query = urlencode({"head": f"{repository.partition('/')[0]}:{head}", "base": base})
        listed = self._api.call("GET", f"{repository_path(repository)}/pulls?{query}")
        return next((pull.number for pull in listed.items(shapes.Numbered)), None)


def _owned_by(owner: str, repositories: list[shapes.Repository]) -> list[RemoteRepository]:
    prefix = f"{owner.lower()}/"
    return [each.value() for each in repositories if each.full_name.lower().startswith(prefix)]


def _anchored(comment: InlineComment) -> dict[str, object]:
    last = max(comment.line, comment.end_line or 0)
    start = {"start_line": comment.line, "start_side": "RIGHT"} if last > comment.line else {}
    return {"path": comment.path, "body": comment.body, "line": last, "side": "RIGHT", **start}
