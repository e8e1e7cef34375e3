"""Erasing what a person wrote or signed, and their name where others wrote it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Model
from django.db.models.functions import Now

from agnus.models import Job
from agnus.repositories.erase import ERASED
from feedback.models import Calibration, Correction, Judgement, Proposal, Signal, Suppression
from reviews.models import Override, PullRequest, Review, ReviewThread, StoredFinding
from rules.models import RuleVersion
from workers.erasure.person import Person
from workers.erasure.tally import Tally

# The field that names a person, and the fields that hold that person's own words.
_SIGNED: list[tuple[type[Model], str, tuple[str, ...]]] = [
    (Signal, "voter", ("reason",)),
    (PullRequest, "author", ("title",)),
    (Override, "author", ("reason",)),
    (Review, "pushed_by", ()),
    (StoredFinding, "dismissed_by", ()),
    (Correction, "sent_by", ("context",)),
    (Proposal, "decided_by", ("reason",)),
    (Suppression, "lifted_by", ()),
    (Calibration, "author", ()),
    (RuleVersion, "author", ("cause",)),
]
# Where others may have mentioned them. Code is left alone: a login can be any word.
_PROSE: dict[type[Model], tuple[str, ...]] = {
    Signal: ("reason",),
    Override: ("reason",),
    Judgement: ("reason",),
    PullRequest: ("title",),
    Correction: ("context", "note"),
    Proposal: ("reason", "explanation"),
    RuleVersion: ("cause",),
    ReviewThread: ("remark",),
    Job: ("outcome", "last_error"),
}


def erase_writings(person: Person, tally: Tally) -> None:
    for model, field, words in _SIGNED:
        tally.update(person.rows(model, field), **{field: ERASED}, **dict.fromkeys(words, ""))
    _erase_threads(person, tally)
    _erase_dismissals(person, tally)
    _erase_commands(person, tally)
    _erase_mentions(person, tally)


def _erase_threads(person: Person, tally: Tally) -> None:
    tally.delete(person.rows(ReviewThread, "author"))
    for thread in _holding(person, ReviewThread, "replies"):
        others = (reply for reply in thread.replies if not person.is_named_by(reply["author"]))
        replies = [reply | {"text": person.unnamed(reply["text"])} for reply in others]
        tally.change(thread, replies=replies)


def _erase_dismissals(person: Person, tally: Tally) -> None:
    shown = StoredFinding.objects.filter(comment_shows__iregex=person.signature("dismissed by "))
    tally.update(shown, comment_shows=f"dismissed by {ERASED}")
    for review in _holding(person, Review, "stored_result"):
        tally.change(review, stored_result=_without_dismisser(person, review.stored_result))


def _without_dismisser(person: Person, value: Any) -> Any:
    if isinstance(value, list):
        return [_without_dismisser(person, item) for item in value]
    if not isinstance(value, dict):
        return value
    if person.is_named_by(value.get("dismissed_by", "")):
        value = value | {"dismissed_by": ERASED}
    return {key: _without_dismisser(person, item) for key, item in value.items()}


def _erase_commands(person: Person, tally: Tally) -> None:
    for job in _holding(person, Job, "arguments"):
        if person.is_named_by(job.arguments.get("author", "")):
            unsigned = job.arguments | {"author": ERASED, "argument": ""}
            # Its row stays, for its key; with no author it can never run.
            done = {"state": Job.State.DONE, "finished_at": Now(), "outcome": ""}
            tally.change(job, arguments=unsigned, **done)
        elif "argument" in job.arguments:
            argument = person.unnamed(job.arguments["argument"])
            tally.change(job, arguments=job.arguments | {"argument": argument})


def _erase_mentions(person: Person, tally: Tally) -> None:
    for model, fields in _PROSE.items():
        for field in fields:
            limit = getattr(model._meta.get_field(field), "max_length", None)
            for row in _holding(person, model, field):
                tally.change(row, **{field: person.unnamed(getattr(row, field))[:limit]})


def _holding(person: Person, model: type[Model], field: str) -> Iterator[Any]:
    # Not as a word: in JSON, the `n` of a line break may stand right before it.
    rows = model._base_manager.filter(**{f"{field}__icontains": person.login})
    return rows.only(field).select_for_update().iterator(chunk_size=100)
