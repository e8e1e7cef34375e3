"""The `Forge` protocol on Gitea and Forgejo."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from itertools import islice
from urllib.parse import urlencode

from agnus.forges import shapes
from agnus.forges.api import MAX_PAGES_OF_ACTIVITY, moment, repository_path, segment
from agnus.forges.gitea.api import GiteaApi, infer_write_access
from agnus.forges.gitea.threads import ReviewComment, as_reply_to, threaded
from agnus.forges.protocol import NotOnForge, Pace
from agnus.forges.replies import Forbidden, NotAllowed
from agnus.forges.rest import LABEL_COLOUR, RestForge
from agnus.forges.rights import NO_COMMIT, Right
from agnus.forges.values import (
    Credentials,
    InlineComment,
    Reaction,
    RemoteComment,
    RemoteRepository,
    RemoteThread,
)

# Gitea lists inline comments only review by review, so history costs a call for each.
RECENT_PULLS = 50
MAX_HISTORY_CALLS = 150


class _Review(shapes.Authored):
    id: shapes.Id
    state: str
    comments_count: int


class _ListedPull(shapes.Shape):
    number: shapes.Number
    merged: bool = False


class _Branch(shapes.Shape):
    label: str  # its name; `ref` stops being that once the branch is deleted
    repo_id: int


class _OpenPull(shapes.Numbered):
    head: _Branch
    base: _Branch


class _Label(shapes.Created):
    name: str


class _Team(shapes.Named):
    organization: shapes.Named


class _Home(shapes.Shape):
    full_name: shapes.Text


class _Hit(shapes.Shape):
    repository: _Home
    updated_at: shapes.Moment


class Client(RestForge):
    supports_suggestions = False
    edits_review_texts = False
    numbers_comments_together = True
    description_cap = 255
    pull_page = "pulls"
    file_page = "src/commit"
    thread_anchor = "issuecomment-"
    latest_first = "sort=recentupdate"
    commit_path = "/git/commits/{}?stat=false&files=false&verification=false"
    rights = (
        Right(name="comment (the scope write:issue)", path="/issues/0/comments", body={}),
        Right(
            name="post reviews and statuses (the scope write:repository, and write access)",
            path=f"/statuses/{NO_COMMIT}",
            body={"state": 0},
        ),
    )

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        super().__init__(GiteaApi(credentials, pace), credentials.base_url)

    def repositories(self, owner: str) -> list[RemoteRepository]:
        try:
            found = self._api.every(shapes.Repository, f"/orgs/{segment(owner)}/repos")
        except NotOnForge:
            found = self._api.every(shapes.Repository, f"/users/{segment(owner)}/repos")
        return [repository.value() for repository in found]

    def install_webhook(self, target: str, url: str, secret: str) -> None:
        path = self._hooks_path(target)
        try:
            former = self._hooks_to(url, path)
        except NotOnForge as refusal:
            raise NotOnForge(
                f"{target} is not a repository, an organisation or the token's own account."
                f" Connect another person's repositories one by one. {refusal}"
            ) from None
        hook = {
            "type": "gitea",
            "active": True,
            "events": ["pull_request"],  # which brings pushes and comments with it
            "config": {"url": url, "secret": secret, "content_type": "json"},
        }
        # Editing a hook keeps its old secret. The new one comes first, so that no event is lost.
        self._api.call("POST", path, hook)
        for old in former:
            self._api.call("DELETE", f"{path}/{old.id}")

    def add_label(self, repository: str, number: int, label: str) -> None:
        path = repository_path(repository)
        # Gitea ignores a name that it does not know, and would create a second of one that it does.
        known = self._api.every(_Label, f"{path}/labels")
        with suppress(NotOnForge, Forbidden):  # the owner is a person, or the token may not look
            known += self._api.every(_Label, f"/orgs/{segment(repository.split('/')[0])}/labels")
        label_id = next((each.id for each in known if each.name.lower() == label.lower()), None)
        if label_id is None:
            new = {"name": label, "color": f"#{LABEL_COLOUR}"}
            label_id = self._api.call("POST", f"{path}/labels", new).read(shapes.Created).id
        self._api.call("POST", f"{path}/issues/{number}/labels", {"labels": [label_id]})

    def can_write(self, repository: str, login: str) -> bool:
        try:
            return self._permits_writing(repository, login)
        except NotOnForge:
            return False
        except Forbidden:
            return infer_write_access(self._api, repository, login)

    def activity(self, owner: str, since: datetime) -> list[tuple[str, datetime]]:
        query = urlencode({"type": "pulls", "state": "all", "owner": owner, "since": moment(since)})
        hits = self._api.every(_Hit, f"/repos/issues/search?{query}", pages=MAX_PAGES_OF_ACTIVITY)
        return [(each.repository.full_name, each.updated_at) for each in hits]

    def post_review(
        self, repository: str, number: int, sha: str, body: str, comments: Sequence[InlineComment]
    ) -> list[InlineComment]:
        review = {
            "commit_id": sha,
            "event": "COMMENT",
            "body": body,
            "comments": [
                {"path": comment.path, "body": comment.body, "new_position": comment.line}
                for comment in comments
            ],
        }
        self._api.call("POST", _reviews_path(repository, number), review)
        return []

    def reply(
        self, repository: str, number: int, first: RemoteComment, body: str, line: int
    ) -> None:
        try:
            super().reply(repository, number, first, body, line)
        except (NotOnForge, NotAllowed):
            # Before 1.27 there is no call for it. A new comment on the same line is shown with it.
            if not (line := line or first.line):
                raise
            comment = InlineComment(path=first.path, line=line, body=as_reply_to(first.id, body))
            self.discard_pending_review(repository, number)  # an earlier try's would go with it
            self.post_review(repository, number, "", "", [comment])

    def discard_pending_review(self, repository: str, number: int) -> None:
        path = _reviews_path(repository, number)
        for review in self._api.every(_Review, path):
            # A site administrator is shown other people's pending reviews too.
            if review.state == "PENDING" and review.author == self.account():
                self._api.call("DELETE", f"{path}/{review.id}")

    def review_comments(self, repository: str, number: int) -> list[RemoteComment]:
        reviews = self._comments_by_review(repository, number)
        return threaded([comment for review in reviews for comment in review], self.account)

    def recent_comments(
        self, repository: str, since: datetime, pulls: Iterable[int], threads_of: Iterable[int]
    ) -> list[tuple[int, RemoteComment]]:
        found = self._recent_in_conversations(repository, since)
        for number in threads_of:
            for review in self._comments_by_review(repository, number):
                found += [(number, replace(each.value(), may_be_reply=True)) for each in review]
        return found

    def recent_threads(self, repository: str) -> list[RemoteThread]:
        last_call = self.calls + MAX_HISTORY_CALLS
        query = f"state=all&{self.latest_first}&limit={RECENT_PULLS}"
        listed = self._api.call("GET", f"{repository_path(repository)}/pulls?{query}")
        found = []
        for pull in listed.items(_ListedPull):
            if self.calls >= last_call:
                break
            reviews = self._comments_by_review(repository, pull.number)
            sent = {
                str(c.id): c for review in islice(reviews, last_call - self.calls) for c in review
            }
            threads: dict[str | None, list[RemoteComment]] = {}
            for comment in threaded(sent.values(), self.account):
                threads.setdefault(comment.thread_id, []).append(comment)
            found += [
                RemoteThread(
                    number=pull.number,
                    merged=pull.merged,
                    path=sent[comments[0].id].path,
                    comments=tuple(comments),
                    resolved=sent[comments[0].id].resolver is not None,
                )
                for comments in threads.values()
            ]
        return found

    def edit_review_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        self.edit_comment(repository, number, comment_id, body)

    def set_thread_resolved(
        self, repository: str, number: int, comment_id: str, resolved: bool
    ) -> None:
        """Gitea 1.25 has no call for it."""

    def reactions(self, repository: str, number: int, comment_id: str) -> list[Reaction]:
        path = f"{repository_path(repository)}/issues/comments/{comment_id}/reactions"
        return [
            reaction.value(_reaction_id(comment_id, reaction))
            for reaction in self._api.call("GET", path).items(shapes.Reaction)
            if reaction.is_thumb
        ]

    def _open_between(self, repository: str, head: str, base: str) -> int | None:
        for pull in self._api.every(_OpenPull, f"{repository_path(repository)}/pulls?state=open"):
            from_here = pull.head.repo_id == pull.base.repo_id
            if from_here and (pull.head.label, pull.base.label) == (head, base):
                return pull.number
        return None

    def _comments_by_review(self, repository: str, number: int) -> Iterator[list[ReviewComment]]:
        path = _reviews_path(repository, number)
        for review in self._api.every(_Review, path):
            if review.state != "PENDING" and review.comments_count:
                yield self._api.call("GET", f"{path}/{review.id}/comments").items(ReviewComment)

    def _own_groups(self) -> list[str]:
        organisations = [each.name for each in self._api.every(shapes.Named, "/user/orgs")]
        teams = self._api.every(_Team, "/user/teams")
        return [*organisations, *(f"{each.organization.name}/{each.name}" for each in teams)]

    def _hooks_path(self, target: str) -> str:
        if "/" in target:
            return f"{repository_path(target)}/hooks"
        if target.lower() == self.account().lower():
            return "/user/hooks"
        return f"/orgs/{segment(target)}/hooks"


def _reviews_path(repository: str, number: int) -> str:
    return f"{repository_path(repository)}/pulls/{number}/reviews"


def _reaction_id(comment_id: str, reaction: shapes.Reaction) -> int:
    """Gitea gives none. This one is the same at each reading, and fits a 64-bit column."""
    user = reaction.user.id if reaction.user else 0
    identity = f"{comment_id} {user} {reaction.content} {reaction.created_at.timestamp()}"
    return int.from_bytes(sha256(identity.encode()).digest()[:7])
