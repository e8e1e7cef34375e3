"""Reads the deliveries of Gitea and Forgejo."""

from collections.abc import Mapping
from dataclasses import replace

from pydantic import Field

from agnus.errors import BadInput
from agnus.forges import deliveries, shapes
from agnus.forges.claims import claim_of
from agnus.forges.deliveries import Action, IssueCommentEvent, NamedLabel, PullEvent, header, read
from agnus.forges.values import Claim, Event


class _Former(shapes.Shape):
    text: str = Field(alias="from")


class _Changes(shapes.Shape):
    ref: _Former | None = None
    title: _Former | None = None
    added_labels: list[NamedLabel] | None = None  # older servers do not say


class _EditEvent(PullEvent):
    changes: _Changes | None = None

    @property
    def needs_review(self) -> bool:
        if self.changes is None:
            return False
        return self.changes.ref is not None or self._made_ready(self.changes.title)

    def _made_ready(self, former: _Former | None) -> bool:
        """A draft is a title with a prefix. A server may set its own, so any dropped one counts."""
        if former is None or self.pull_request.draft:
            return False
        title = former.text.strip()
        return title.upper().startswith(("WIP:", "[WIP]")) or title.endswith(
            self.pull_request.title.strip()
        )


def _pull_request(content: bytes) -> Event | None:
    action = read(Action, content).action
    if action == "closed":
        return read(PullEvent, content).closed()
    if action in ("opened", "reopened", "synchronized"):
        return read(PullEvent, content).changed()
    edit = read(_EditEvent, content) if action == "edited" else None
    if edit and edit.needs_review:
        return edit.changed()
    if action in ("label_updated", "label_cleared") or (
        edit and edit.changes and edit.changes.title
    ):
        edit = edit or read(_EditEvent, content)
        return edit.edited(*((edit.changes and edit.changes.added_labels) or ()))
    return None


def _issue_comment(content: bytes) -> Event | None:
    """A reply in a review thread comes this way too, with nothing to say which thread it is in."""
    if read(Action, content).action != "created":
        return None
    event = read(IssueCommentEvent, content).commented()
    return event and replace(event, comment=replace(event.comment, may_be_reply=True))


class Reader:
    def claim(self, headers: Mapping[str, str], body: bytes) -> Claim:
        return claim_of(headers, body)

    def is_signed(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        signature = header(headers, "X-Gitea-Signature", "X-Forgejo-Signature")
        try:
            # Of a form, Gitea signs the JSON inside and not the body.
            return deliveries.signs(signature, deliveries.payload(headers, body), secret)
        except BadInput:
            return False

    def delivery_id(self, headers: Mapping[str, str]) -> str:
        return deliveries.identifier(headers, "X-Gitea-Delivery", "X-Forgejo-Delivery")

    def event(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        content = deliveries.payload(headers, body)
        name = header(headers, "X-Gitea-Event", "X-Forgejo-Event")
        if name in ("pull_request", "pull_request_sync", "pull_request_label"):
            return _pull_request(content)
        if name == "issue_comment":
            return _issue_comment(content)
        read(shapes.Shape, content)  # malformed JSON is an error in any event
        if not name:
            raise BadInput("The header X-Gitea-Event is missing.")
        return None
