"""Reads GitHub's deliveries."""

from collections.abc import Callable, Mapping

from agnus.errors import BadInput
from agnus.forges import deliveries, shapes
from agnus.forges.claims import claim_of
from agnus.forges.deliveries import Action, IssueCommentEvent, PullEvent, header, read
from agnus.forges.values import Claim, Commented, Event, MergeQueued, RepositoryChanged


class _Changes(shapes.Shape):
    base: shapes.Shape | None = None
    title: shapes.Shape | None = None


class _Edit(shapes.Shape):
    changes: _Changes | None = None


class _RepositoryEvent(shapes.Shape):
    repository: shapes.Repository


class _ReviewCommentEvent(_RepositoryEvent):
    pull_request: shapes.Numbered
    comment: shapes.Comment


class _LabelEvent(PullEvent):
    label: deliveries.NamedLabel


class _Group(shapes.Shape):
    head_sha: shapes.Sha


class _MergeGroupEvent(_RepositoryEvent):
    merge_group: _Group


def _merge_group(action: str, content: bytes) -> Event | None:
    if action != "checks_requested":
        return None
    event = read(_MergeGroupEvent, content)
    return MergeQueued(repository=event.repository.value(), sha=event.merge_group.head_sha)


def _pull_request(action: str, content: bytes) -> Event | None:
    if action == "closed":
        return read(PullEvent, content).closed()
    if action in ("opened", "reopened", "ready_for_review", "synchronize"):
        return read(PullEvent, content).changed()
    changes = read(_Edit, content).changes if action == "edited" else None
    if changes and changes.base:
        return read(PullEvent, content).changed()
    if action == "labeled":
        event = read(_LabelEvent, content)
        return event.edited(event.label)
    if action == "unlabeled" or (changes and changes.title):
        return read(PullEvent, content).edited()
    return None


def _issue_comment(action: str, content: bytes) -> Event | None:
    return read(IssueCommentEvent, content).commented() if action == "created" else None


def _review_comment(action: str, content: bytes) -> Event | None:
    if action != "created":
        return None
    event = read(_ReviewCommentEvent, content)
    return Commented(
        repository=event.repository.value(),
        number=event.pull_request.number,
        comment=event.comment.value(thread_id=event.comment.in_reply_to_id or event.comment.id),
    )


def _repository(action: str, content: bytes) -> Event | None:
    if action not in ("renamed", "transferred", "privatized", "publicized"):
        return None
    return RepositoryChanged(repository=read(_RepositoryEvent, content).repository.value())


EVENTS: dict[str, Callable[[str, bytes], Event | None]] = {
    "pull_request": _pull_request,
    "issue_comment": _issue_comment,
    "pull_request_review_comment": _review_comment,
    "repository": _repository,
    "merge_group": _merge_group,
}


class Reader:
    def claim(self, headers: Mapping[str, str], body: bytes) -> Claim:
        app_id = header(headers, "X-GitHub-Hook-Installation-Target-ID")
        return claim_of(headers, body, app_id if app_id.isdecimal() else "")

    def is_signed(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        algorithm, _, signature = header(headers, "X-Hub-Signature-256").partition("=")
        return algorithm == "sha256" and deliveries.signs(signature, body, secret)

    def delivery_id(self, headers: Mapping[str, str]) -> str:
        return deliveries.identifier(headers, "X-GitHub-Delivery")

    def event(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        content = deliveries.payload(headers, body)
        name = header(headers, "X-GitHub-Event")
        if name in EVENTS:
            return EVENTS[name](read(Action, content).action, content)
        read(shapes.Shape, content)  # malformed JSON is an error in any event
        if not name:
            raise BadInput("The header X-GitHub-Event is missing.")
        return None
