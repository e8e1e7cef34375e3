"""The `Forge` protocol on GitLab."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from urllib.parse import quote, urlencode

from pydantic import OnErrorOmit

from agnus.forges.api import MAX_PAGES_OF_ACTIVITY, moment, segment
from agnus.forges.gitlab import hooks, notes, shapes
from agnus.forges.gitlab.api import GitLabApi
from agnus.forges.gitlab.statuses import MAX_DESCRIPTION, Status, latest_state
from agnus.forges.protocol import ForgeRefused, NotOnForge, Pace
from agnus.forges.replies import Forbidden
from agnus.forges.shapes import Created, Moment, Shape, Text
from agnus.forges.values import (
    Credentials,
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
    by_age,
)
from agnus.git.fetches import Remote

GUEST, REPORTER, DEVELOPER = 10, 20, 30
MAX_PAGES_OF_PULLS = 10
RECENT_PULLS = 50  # each costs a call for its threads
_THUMBS = {"thumbsup": True, "thumbsdown": False}
_LATEST_FIRST = "state=all&order_by=updated_at&sort=desc"


class _Token(Shape):
    scopes: list[str]


class _Group(Shape):
    full_path: str


class _References(Shape):
    full: Text


class _Hit(Shape):
    references: _References
    updated_at: Moment


class Client:
    supports_suggestions = True
    edits_review_texts = False
    numbers_comments_together = True
    description_cap = MAX_DESCRIPTION

    def __init__(self, credentials: Credentials, pace: Pace) -> None:
        self._api, self._base_url = GitLabApi(credentials, pace), credentials.base_url
        self._known_id = credentials.id_of
        self._ids: dict[str, str] = {}  # of projects, by path
        self._discussion_of: dict[str, str] = {}  # each note that was listed
        self._ourselves = cache(lambda: self._api.call("GET", "/user").read(shapes.User))

    @property
    def calls(self) -> int:
        return self._api.calls

    @calls.setter
    def calls(self, count: int) -> None:
        self._api.calls = count

    def close(self) -> None:
        self._api.close()

    def account(self) -> str:
        return self._ourselves().username

    def membership(self) -> Membership:
        user = self._ourselves()
        groups = self._api.every(_Group, f"/groups?min_access_level={GUEST}")
        # A guest of a private project may not read its code.
        query = f"membership=true&min_access_level={REPORTER}&simple=true"
        return Membership(
            user_id=str(user.id),
            login=user.username,
            email=user.email or "",
            groups=tuple(each.full_path for each in groups),
            repositories=tuple(str(p.id) for p in self._api.every(Created, f"/projects?{query}")),
        )

    def repository(self, name: str) -> RemoteRepository:
        found = self._api.call("GET", f"/projects/{segment(name)}").read(shapes.Project).value()
        self._ids[name] = found.forge_id
        return found

    def repositories(self, owner: str) -> list[RemoteRepository]:
        query = "include_subgroups=true&with_shared=false&archived=false"
        try:
            listed = self._api.every(shapes.Project, f"/groups/{segment(owner)}/projects?{query}")
        except NotOnForge:
            path = f"/users/{segment(owner)}/projects?archived=false"
            listed = self._api.every(shapes.Project, path)
        found = [each.value() for each in listed]
        self._ids |= {each.name: each.forge_id for each in found}
        return found

    def install_webhook(self, target: str, url: str, secret: str) -> None:
        self._for_hooks_of(target, partial(hooks.install, self._api, url=url, secret=secret))

    def remove_webhook(self, target: str, url: str) -> None:
        self._for_hooks_of(target, partial(hooks.remove, self._api, url=url))

    def webhook_fault(self, target: str, repository: str, url: str) -> str:
        try:
            ours = hooks.hooks_to(self._api, self._project(repository), url)
        except (Forbidden, NotOnForge):
            return ""
        with suppress(Forbidden, NotOnForge):
            ours = ours or hooks.hooks_to(self._api, f"/groups/{segment(target)}", url)
        if not ours:
            return f"{repository} has no webhook to {url}."
        if any(hook.alert_status == "executable" for hook in ours):
            return ""
        return f"GitLab has paused the webhook of {repository}, because deliveries failed."

    def missing_rights(self, repository: str) -> list[str]:
        missing = []
        with suppress(ForgeRefused):  # an OAuth token has no such record
            if (
                "api"
                not in self._api.call("GET", "/personal_access_tokens/self").read(_Token).scopes
            ):
                missing.append("write anything (the scope api)")
        us = self._ourselves()
        if not (us.is_admin or self._is_developer(repository, us.id)):
            missing.append("set statuses (the role Developer, or higher)")
        return missing

    def remote(self, repository: str) -> Remote:
        login = b64encode(f"oauth2:{self._api.token()}".encode()).decode()
        return Remote(
            url=f"{self._base_url}/{'/'.join(map(segment, repository.split('/')))}.git",
            authorization=f"Basic {login}",
            head_ref="refs/merge-requests/{number}/head",
        )

    def pull(self, repository: str, number: int) -> RemotePull:
        return self._request(repository, number).value()

    def updated_pulls(self, repository: str, since: datetime) -> list[ListedPull]:
        path = f"{self._project(repository)}/merge_requests?{_LATEST_FIRST}&{_after(since)}"
        found: dict[int, ListedPull] = {}
        for page in range(1, MAX_PAGES_OF_PULLS + 1):
            reply = self._api.call("GET", f"{path}&{self._api.page_size}&page={page}")
            # One with no commits has no head, and must not make the others unreadable.
            for each in reply.items(OnErrorOmit[shapes.MergeRequest]):
                times = {"opened_at": each.created_at, "updated_at": each.updated_at}
                found.setdefault(each.iid, ListedPull(pull=each.value(), **times))
            if not reply.headers.get("x-next-page", "").strip():
                break
        return list(found.values())

    def activity(self, owner: str, since: datetime) -> list[tuple[str, datetime]]:
        path = f"/groups/{segment(owner)}/merge_requests?{_LATEST_FIRST}&{_after(since)}"
        hits = self._api.every(_Hit, path, pages=MAX_PAGES_OF_ACTIVITY)
        return [(each.references.full.rpartition("!")[0], each.updated_at) for each in hits]

    def committed_at(self, repository: str, sha: str) -> datetime:
        path = f"{self._project(repository)}/repository/commits/{segment(sha)}?stats=false"
        return self._api.call("GET", path).read(shapes.Commit).committed_date

    def open_pull(self, repository: str, pull: NewPull) -> RemotePull:
        path = f"{self._project(repository)}/merge_requests"
        branches = {"source_branch": pull.head, "target_branch": pull.base}
        for each in self._api.every(
            shapes.MergeRequest, f"{path}?state=opened&{urlencode(branches)}"
        ):
            if each.source_project_id == each.target_project_id:
                return each.value()
        sent = {**branches, "title": pull.title, "description": notes.inert(pull.description)}
        return self._api.call("POST", path, sent).read(shapes.MergeRequest).value()

    def close_pull(self, repository: str, number: int) -> None:
        self._api.call("PUT", self._path(repository, number), {"state_event": "close"})

    def merge_groups(self, repository: str) -> list[MergeGroup]:
        """A merge train runs a pipeline for the merge request, which our status joins."""
        return []

    def runs(self, repository: str, since: datetime) -> list[Run]:
        path = f"{self._project(repository)}/pipelines?{_after(since)}&{self._api.page_size}"
        listed = self._api.call("GET", path).items(OnErrorOmit[shapes.Pipeline])
        return [run for each in listed if (run := each.value())]

    def pull_url(self, repository: str, number: int) -> str:
        return f"{self._base_url}/{repository}/-/merge_requests/{number}"

    def issue(self, repository: str, number: int) -> RemoteIssue | None:
        path = f"{self._project(repository)}/issues/{number}"
        issue = self._api.call("GET", path).read(shapes.Issue)
        if issue.confidential:  # what the model makes of it is shown to all
            return None
        return RemoteIssue(title=issue.title, description=issue.description or "")

    def issue_url(self, repository: str, number: int) -> str:
        return f"{self._base_url}/{repository}/-/issues/{number}"

    def comment_url(self, repository: str, number: int, comment_id: str, in_thread: bool) -> str:
        return f"{self.pull_url(repository, number)}#note_{comment_id}"

    def line_url(self, repository: str, sha: str, path: str, line: int) -> str:
        page = f"{self._base_url}/{repository}/-/blob/{sha}/{quote(path)}"
        return f"{page}#L{line}" if line else page

    def add_label(self, repository: str, number: int, label: str) -> None:
        if "," in label:
            raise ForgeRefused("On GitLab, a label's name cannot hold a comma.")
        self._api.call("PUT", self._path(repository, number), {"add_labels": label})

    def request_reviewers(self, repository: str, number: int, logins: Sequence[str]) -> list[str]:
        if not logins:
            return []
        before = [each.id for each in self._request(repository, number).reviewers or ()]
        wanted = list(dict.fromkeys([*before, *filter(None, map(self._user_id, logins))]))
        reply = self._api.call("PUT", self._path(repository, number), {"reviewer_ids": wanted})
        # Without a word, it leaves out those with no access, and on the Free tier all but one.
        taken = {each.username.lower() for each in reply.read(shapes.MergeRequest).reviewers or ()}
        return [login for login in logins if login.lower() not in taken]

    def can_write(self, repository: str, login: str) -> bool:
        return bool(user := self._user_id(login)) and self._is_developer(repository, user)

    def set_status(
        self, repository: str, sha: str, state: StatusState, text: str, url: str, number: int = 0
    ) -> None:
        request = self._request(repository, number) if number else None
        Status(self._api, self._project(repository), state, text, url).set(sha, request)

    def status(self, repository: str, sha: str) -> StatusState | None:
        return latest_state(self._api, self._project(repository), sha)

    def post_review(
        self, repository: str, number: int, sha: str, body: str, comments: Sequence[InlineComment]
    ) -> list[InlineComment]:
        """A review has no text of its own here, so `body` is left out."""
        request = self._request(repository, number)
        notes.publish(self._api, self._path(repository, number), request, sha, comments)
        # It drops a draft that it cannot place, and says nothing.
        there = {_opening(each.body) for each in self.review_comments(repository, number)}
        return [each for each in comments if _opening(notes.inert(each.body)) not in there]

    def discard_pending_review(self, repository: str, number: int) -> None:
        """No one sees drafts, and the next batch keeps those of them that it needs."""

    def review_comments(self, repository: str, number: int) -> list[RemoteComment]:
        return [each for each in self._notes(repository, number) if each.thread_id]

    def reply(
        self, repository: str, number: int, first: RemoteComment, body: str, line: int
    ) -> None:
        path = f"{self._discussion(repository, number, first.id)}/notes"
        self._api.call("POST", path, {"body": notes.inert(body)})

    def recent_threads(self, repository: str) -> list[RemoteThread]:
        path = f"{self._project(repository)}/merge_requests?{_LATEST_FIRST}&per_page={RECENT_PULLS}"
        return [
            RemoteThread(
                number=request.iid,
                merged=request.state == "merged",
                path=comments[0].path,
                comments=tuple(comments),
                resolved=thread.notes[0].resolved,
            )
            for request in self._api.call("GET", path).items(OnErrorOmit[shapes.MergeRequest])
            if request.user_notes_count
            for thread in self._discussions(repository, request.iid)
            if thread.is_on_code and (comments := thread.values())
        ]

    def edit_review_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        self.edit_comment(repository, number, comment_id, body)

    def set_thread_resolved(
        self, repository: str, number: int, comment_id: str, resolved: bool
    ) -> None:
        with suppress(Forbidden, NotOnForge):
            path = self._discussion(repository, number, comment_id)
            self._api.call("PUT", path, {"resolved": resolved})

    def reactions(self, repository: str, number: int, comment_id: str) -> list[Reaction]:
        path = f"{self._path(repository, number)}/notes/{segment(comment_id)}/award_emoji"
        return [
            Reaction(
                id=str(each.id),
                author=each.user.username,
                approves=_THUMBS[thumb],
                created_at=each.created_at,
                by_bot=each.user.is_bot,
            )
            for each in self._api.every(shapes.Award, path)
            if (thumb := each.name.partition("_tone")[0]) in _THUMBS
        ]

    def comments(self, repository: str, number: int) -> list[RemoteComment]:
        return [each for each in self._notes(repository, number) if not each.thread_id]

    def recent_comments(
        self, repository: str, since: datetime, pulls: Iterable[int], threads_of: Iterable[int]
    ) -> list[tuple[int, RemoteComment]]:
        numbers = sorted({*pulls, *threads_of})
        return [(number, each) for number in numbers for each in self._notes(repository, number)]

    def review_texts(self, repository: str, number: int) -> list[RemoteComment]:
        return []

    def post_comment(self, repository: str, number: int, body: str) -> str:
        path = f"{self._path(repository, number)}/notes"
        return str(self._api.call("POST", path, {"body": notes.inert(body)}).read(Created).id)

    def edit_comment(self, repository: str, number: int, comment_id: str, body: str) -> None:
        path = f"{self._path(repository, number)}/notes/{segment(comment_id)}"
        self._api.call("PUT", path, {"body": notes.inert(body)})

    def _project(self, repository: str) -> str:
        """By its id: a write to a path that has moved is refused."""
        if repository not in self._ids:
            self._ids[repository] = (
                self._known_id(repository) or self.repository(repository).forge_id
            )
        return f"/projects/{self._ids[repository]}"

    def _path(self, repository: str, number: int) -> str:
        return f"{self._project(repository)}/merge_requests/{number}"

    def _request(self, repository: str, number: int) -> shapes.MergeRequest:
        return self._api.call("GET", self._path(repository, number)).read(shapes.MergeRequest)

    def _discussions(self, repository: str, number: int) -> list[shapes.Discussion]:
        listed = self._api.every(shapes.Discussion, f"{self._path(repository, number)}/discussions")
        self._discussion_of |= {str(note.id): each.id for each in listed for note in each.notes}
        return listed

    def _notes(self, repository: str, number: int) -> list[RemoteComment]:
        found = (note for each in self._discussions(repository, number) for note in each.values())
        return sorted(found, key=lambda note: by_age(note.id))

    def _discussion(self, repository: str, number: int, comment_id: str) -> str:
        if comment_id not in self._discussion_of:
            self._discussions(repository, number)
        if not (discussion := self._discussion_of.get(comment_id)):
            raise NotOnForge(f"The note {comment_id} has been deleted.")
        return f"{self._path(repository, number)}/discussions/{segment(discussion)}"

    def _user_id(self, login: str) -> int:
        users = self._api.call("GET", f"/users?{urlencode({'username': login})}").items(shapes.User)
        return next((each.id for each in users if each.username.lower() == login.lower()), 0)

    def _is_developer(self, repository: str, user: int) -> bool:
        try:  # `all` takes in those who are members through a group
            reply = self._api.call("GET", f"{self._project(repository)}/members/all/{user}")
        except NotOnForge:
            return False
        member = reply.read(shapes.Member)
        return member.access_level >= DEVELOPER and member.state == "active"

    def _for_hooks_of(self, target: str, act: Callable[[str], None]) -> None:
        """A group's hook tells of new projects, but the Free tier may take it and never send."""
        project = None
        with suppress(NotOnForge):
            project = self._project(target) if "/" in target else None
        if project:
            return act(project)
        with suppress(NotOnForge, Forbidden):
            act(f"/groups/{segment(target)}")
        for each in self.repositories(target):
            act(self._project(each.name))
        return None


def _after(since: datetime) -> str:
    return urlencode({"updated_after": moment(since)})


def _opening(body: str) -> str:
    """The hidden marker, which tells our comments apart."""
    return body.strip().partition("\n")[0]
