"""What reading a webhook takes on any forge: its headers, its JSON and its signature."""

import binascii
import hmac
import re
from collections.abc import Mapping
from typing import TypeVar

from pydantic import ValidationError

from agnus.errors import BadInput
from agnus.forges import shapes
from agnus.forges.values import Commented, PullChanged, PullClosed, PullEdited

S = TypeVar("S", bound=shapes.Shape)
_MAX_FORM_FIELDS = 10


def header(headers: Mapping[str, str], *names: str) -> str:
    """The value of the first of `names` that was sent, or an empty string."""
    sent = {name.lower(): value.strip() for name, value in headers.items()}
    return next((sent[name.lower()] for name in names if name.lower() in sent), "")


def identifier(headers: Mapping[str, str], *names: str) -> str:
    value = header(headers, *names)
    if not re.fullmatch(r"[!-~]{0,100}", value):
        raise BadInput(f"{names[0]} must be at most 100 printable ASCII characters.")
    return value


def signs(signature: str, content: bytes, secret: str) -> bool:
    """Whether `signature` is the hex HMAC-SHA256 of `content`. Nothing is signed by no secret."""
    expected = hmac.new(secret.encode(), content, "sha256").hexdigest()
    return bool(secret) and signature.isascii() and hmac.compare_digest(signature, expected)


def payload(headers: Mapping[str, str], body: bytes) -> bytes:
    """The JSON of a delivery: the body itself, or the `payload` field of a form."""
    if not header(headers, "Content-Type").lower().startswith("application/x-www-form-urlencoded"):
        return body
    for field in body.split(b"&", _MAX_FORM_FIELDS)[:_MAX_FORM_FIELDS]:
        if field.startswith(b"payload="):
            # Quoted-printable is the same escaping with another sign. Its decoder is in C, which
            # matters for a body that nobody has vouched for yet.
            escaped = field.removeprefix(b"payload=").replace(b"=", b"%3D")
            return binascii.a2b_qp(escaped.translate(bytes.maketrans(b"%+", b"= ")))
    raise BadInput("A form-encoded webhook needs its JSON in the field `payload`.")


def read(shape: type[S], content: bytes) -> S:
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        raise BadInput(f"Malformed webhook: {shapes.first_fault(error)}") from None


class Action(shapes.Shape):
    action: str


class NamedLabel(shapes.Shape):
    name: shapes.Text


class PullEvent(shapes.Shape):
    repository: shapes.Repository
    pull_request: shapes.Pull
    sender: shapes.User | None = None

    def changed(self) -> PullChanged:
        sender = self.sender.login if self.sender else ""
        return PullChanged(
            repository=self.repository.value(), pull=self.pull_request.value(), sender=sender
        )

    def edited(self, *added: NamedLabel) -> PullEdited:
        return PullEdited(**vars(self.changed()), added_labels=tuple(each.name for each in added))

    def closed(self) -> PullClosed:
        return PullClosed(repository=self.repository.value(), pull=self.pull_request.value())


class Issue(shapes.Shape):
    number: shapes.Number
    pull_request: shapes.Shape | None = None


class IssueCommentEvent(shapes.Shape):
    repository: shapes.Repository
    issue: Issue
    comment: shapes.Comment

    def commented(self) -> Commented | None:
        if self.issue.pull_request is None:
            return None
        return Commented(
            repository=self.repository.value(),
            number=self.issue.number,
            comment=self.comment.value(),
        )
