"""Writing the audit log. An event is stored in the transaction of the change that it records."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.db import transaction

from agnus.diffs.text import storable
from agnus.locks import lock
from agnus.models import AuditEvent, AuditName, Repository
from agnus.redaction import hide_cards

if TYPE_CHECKING:
    from agnus.config.compliance import Compliance

COMMAND_LINE = "command line"
MAX_ACTOR = 255


@dataclass(frozen=True, kw_only=True)
class Entry:
    repository_id: int | None = None
    subject: str = ""  # names and people's words go here, where they can be erased
    details: Mapping[str, object] = field(default_factory=dict)  # kept for good


def record(
    kind: str,
    *,
    actor: str,
    repository: Repository | int | None = None,
    subject: str = "",
    **details: object,
) -> None:
    """`details` can never be erased: give ids, counts and settings, and no content."""
    number = repository.pk if isinstance(repository, Repository) else repository
    record_all(kind, [Entry(repository_id=number, subject=subject, details=details)], actor=actor)


def record_under(
    repositories: Iterable[int], kind: str, *, actor: str, subject: str, **details: object
) -> None:
    """An event under each repository that it concerns, or one under none."""
    numbers: Sequence[int | None] = sorted(repositories) or [None]
    entries = [Entry(repository_id=each, subject=subject, details=details) for each in numbers]
    record_all(kind, entries, actor=actor)


@transaction.atomic(savepoint=False)
def record_all(kind: str, entries: Sequence[Entry], *, actor: str) -> None:
    # A race may store an actor twice. That is harmless, and no writer ever waits for another.
    name = {"text": _clean(actor)[:MAX_ACTOR], "is_actor": True}
    who = AuditName.objects.filter(**name).first() or AuditName.objects.create(**name)
    subjects = [AuditName(text=_clean(entry.subject)) for entry in entries]
    AuditName.objects.bulk_create([each for each in subjects if each.text], batch_size=500)
    events = [
        AuditEvent(
            kind=kind,
            actor_number=who.pk,
            subject_number=subject.pk,
            repository_number=entry.repository_id,
            details=json.loads(json.dumps(entry.details, default=_as_json)),
        )
        for entry, subject in zip(entries, subjects, strict=True)
    ]
    AuditEvent.objects.bulk_create(events, batch_size=500)


def record_settings(
    row: Repository, before: Mapping[str, object], *, actor: str, created: bool = False
) -> None:
    """Records how a repository's settings differ from `before`, if they do."""
    changes = {
        name: {"from": before.get(name), "to": getattr(row, name)}
        for name in ("mode", "precision_threshold", "review_drafts")
        if created or before[name] != getattr(row, name)
    }
    if changes or created:
        kind = "repository_created" if created else "repository_changed"
        record_all(kind, [Entry(repository_id=row.pk, details=changes)], actor=actor)


@transaction.atomic
def record_policy(policy: "Compliance") -> None:
    """Records the policy unless it is the one that was recorded last."""
    values = policy.model_dump(mode="json")
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
    lock("audit.policy")  # the web process and the workers start together
    last = AuditEvent.objects.filter(kind="policy_changed").first()
    if not last or last.details["digest"] != digest:
        tagged = {tag: names for tag, names in values.pop("repositories").items() if names}
        subject = f"Tagged repositories: {json.dumps(tagged)}" if tagged else ""
        record("policy_changed", actor="operator", subject=subject, digest=digest, policy=values)


def _clean(text: str) -> str:
    return hide_cards(storable(text))


def _as_json(value: object) -> object:
    return sorted(value) if isinstance(value, Iterable) else str(value)
