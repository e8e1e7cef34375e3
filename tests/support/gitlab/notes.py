"""Notes, the discussions that hold them, and drafts of them."""

import secrets
import time
from dataclasses import dataclass, field

from tests.support.github.accounts import ids
from tests.support.github.exchange import Refusal

BODY_CAP = 1_000_000


@dataclass(kw_only=True, eq=False)
class Discussion:
    """A plain comment is a discussion too, and becomes a thread at its first reply."""

    pull: object
    threaded: bool = False
    internal: bool = False
    original_position: dict | None = None
    position: dict | None = None  # follows its line through pushes, until the line changes
    resolved_by: object = None
    resolved_at: float | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(20))
    notes: list = field(default_factory=list)

    @property
    def resolved(self):
        return self.notes[0].id in self.pull.repository.resolved

    @property
    def note_type(self):
        return "DiffNote" if self.position else "DiscussionNote" if self.threaded else None


@dataclass(kw_only=True, eq=False)
class Note:
    discussion: Discussion
    author: object
    body: str
    system: bool = False
    review_id: int | None = None
    updated_by: object = None
    id: int = field(default_factory=lambda: next(ids))
    created_at: float
    updated_at: float

    @classmethod
    def add(cls, discussion, **fields):
        now = time.time()
        discussion.notes.append(
            cls(discussion=discussion, created_at=now, updated_at=now, **fields)
        )
        return discussion.notes[-1]


@dataclass(kw_only=True, eq=False)
class Draft:
    author: object
    body: str
    position: dict | None = None
    placeable: bool = True
    discussion: Discussion | None = None
    resolves: bool = False
    id: int = field(default_factory=lambda: next(ids))


def invalid_note(name, *problems):
    listed = ", ".join(f'"{each}"' for each in problems)
    return Refusal(400, f"400 Bad request - Note {{:{name}=>[{listed}]}}")


def checked(body):
    if not body or not body.strip():
        raise invalid_note("note", "can't be blank")
    if len(body) > BODY_CAP:
        raise invalid_note("note", f"is too long (maximum is {BODY_CAP} characters)")
    return body
