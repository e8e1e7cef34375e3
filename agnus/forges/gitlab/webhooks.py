"""Reads GitLab's deliveries."""

import hmac
from collections.abc import Mapping
from contextlib import suppress

from pydantic import Field, ValidationError

from agnus.errors import BadInput
from agnus.forges import deliveries
from agnus.forges.claims import objects_named
from agnus.forges.deliveries import header, read
from agnus.forges.gitlab import shapes
from agnus.forges.shapes import FullName, Id, Label, Number, Sha, Shape, Text
from agnus.forges.values import (
    ChecksRestarted,
    Claim,
    Commented,
    Event,
    PullChanged,
    PullClosed,
    PullEdited,
    RemoteComment,
    RemoteRepository,
)

_PUBLIC = 20


class _Project(Shape):
    id: Id
    path_with_namespace: FullName
    visibility_level: int = 0
    default_branch: Text | None = None

    def value(self) -> RemoteRepository:
        return RemoteRepository(
            name=self.path_with_namespace,
            forge_id=str(self.id),
            private=self.visibility_level != _PUBLIC,
            default_branch=self.default_branch or "",
        )


class _Delivery(Shape):
    project: _Project
    user: shapes.User | None = None


class _Commit(Shape):
    id: Sha


class _Request(shapes.Described):
    action: str = ""
    oldrev: str | None = None
    author_id: int | None = None
    last_commit: _Commit | None = None


class _Label(Shape):
    title: Text


class _RequestEvent(_Delivery):
    labels: list[_Label] | None = None
    object_attributes: _Request
    changes: dict[str, object] | None = None


class _Labels(Shape):
    previous: list[_Label] = Field(default_factory=list)
    current: list[_Label] = Field(default_factory=list)


class _Changes(Shape):
    labels: _Labels = _Labels()


class _LabelEvent(Shape):
    changes: _Changes


def _merge_request(content: bytes) -> Event | None:
    event = read(_RequestEvent, content)
    request, user = event.object_attributes, event.user
    if not request.last_commit:
        return None
    # The author comes only as a number.
    is_author = user and (request.action == "open" or user.id == request.author_id)
    author = user.username if user and is_author else ""
    labels, sender = [each.title for each in event.labels or ()], user.username if user else ""
    pull = request.as_pull(author=author, head_sha=request.last_commit.id, labels=labels)
    if request.action in ("close", "merge"):
        return PullClosed(repository=event.project.value(), pull=pull)
    changed = set(event.changes or ())
    is_ready = not pull.draft and changed & {"draft", "work_in_progress"}
    is_new = request.action == "update" and (
        request.oldrev or is_ready or "target_branch" in changed
    )
    if request.action in ("open", "reopen") or is_new:
        return PullChanged(repository=event.project.value(), pull=pull, sender=sender)
    if changed & {"title", "labels"}:
        both = read(_LabelEvent, content).changes.labels
        added = tuple(each.title for each in both.current if each not in both.previous)
        project = event.project.value()
        return PullEdited(repository=project, pull=pull, sender=sender, added_labels=added)
    return None


class _Note(Shape):
    id: Id
    note: Text | None = None
    action: str = "create"
    system: bool = False
    internal: bool | None = False
    confidential: bool | None = False
    type: str | None = None
    discussion_id: Label | None = None


class _Numbered(Shape):
    iid: Number


class _NoteEvent(_Delivery):
    object_attributes: _Note
    merge_request: _Numbered | None = None


def _note(content: bytes) -> Event | None:
    event = read(_NoteEvent, content)
    note, user = event.object_attributes, event.user
    is_hidden = note.system or note.internal or note.confidential
    if is_hidden or note.action != "create" or not (event.merge_request and user):
        return None
    is_on_code = note.type == "DiffNote"
    comment = RemoteComment(
        id=str(note.id),
        author=user.username,
        body=note.note or "",
        by_bot=user.is_bot,
        thread_id=note.discussion_id if is_on_code else None,
        may_be_reply=is_on_code,
    )
    return Commented(
        repository=event.project.value(), number=event.merge_request.iid, comment=comment
    )


class _PipelineEvent(_Delivery):
    object_attributes: shapes.Pipeline
    merge_request: _Numbered | None = None


def _pipeline(content: bytes) -> Event | None:
    event = read(_PipelineEvent, content)
    run = event.object_attributes.value(event.merge_request.iid if event.merge_request else None)
    return ChecksRestarted(repository=event.project.value(), run=run) if run else None


_EVENTS = {"Merge Request Hook": _merge_request, "Note Hook": _note, "Pipeline Hook": _pipeline}


class Reader:
    def claim(self, headers: Mapping[str, str], body: bytes) -> Claim:
        for found in objects_named("project", body):
            with suppress(ValidationError):
                project = _Project.model_validate(found)
                return Claim(forge_id=str(project.id), name=project.path_with_namespace)
        return Claim()

    def is_signed(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        """GitLab sends the secret itself."""
        sent = header(headers, "X-Gitlab-Token").encode(errors="replace")
        return bool(secret) and hmac.compare_digest(sent, secret.encode())

    def delivery_id(self, headers: Mapping[str, str]) -> str:
        return deliveries.identifier(headers, "Idempotency-Key")

    def event(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        name = header(headers, "X-Gitlab-Event")
        if name in _EVENTS:
            return _EVENTS[name](body)
        read(Shape, body)  # malformed JSON is an error in any event
        if not name:
            raise BadInput("The header X-Gitlab-Event is missing.")
        return None
