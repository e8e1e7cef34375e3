"""Erasing a person: their name, what they wrote, and the copies that were made of it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models import F, Model, Q, QuerySet
from django.db.models.functions import Now

from agnus import audit
from agnus.encryption import EncryptedTextField
from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.models import ApiKey, AuditEvent, AuditName, Identity, Job, KeptReply, ModelCall
from agnus.repositories.erase import ERASED, as_word, dropping_admin_history
from feedback.models import Calibration, Correction, Judgement, Proposal, Signal, Suppression
from feedback.proposals.states import settle_corrections
from reviews.models import Override, PullRequest, Review, ReviewThread, StoredAnswer, StoredFinding
from rules.models import RuleVersion

_LOGIN = re.compile(r"[\w.@+-]{1,150}(\[bot\])?")

# The field that names a person, and the fields that hold that person's own words.
_SIGNED: list[tuple[type[Model], str, tuple[str, ...]]] = [
    (Signal, "voter", ("reason",)),
    (PullRequest, "author", ("title",)),
    (Override, "author", ("reason",)),
    (PullRequest, "paused_by", ()),
    (StoredAnswer, "author", ("said",)),
    (Review, "pushed_by", ()),
    (Review, "labelled_by", ()),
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
    StoredAnswer: ("said",),
    Judgement: ("reason",),
    PullRequest: ("title",),
    Correction: ("context", "note"),
    Proposal: ("reason", "explanation"),
    RuleVersion: ("cause",),
    ReviewThread: ("remark",),
    Job: ("outcome", "last_error"),
}


def checked_login(given: str) -> str:
    login = given.strip().removeprefix("@")
    if not _LOGIN.fullmatch(login):
        raise BadInput(f"{given[:200]!r} is not a login on a forge or an admin user's name.")
    return login


@dataclass(frozen=True, kw_only=True)
class Person:
    """How they are recognised in what is stored."""

    login: str

    @property
    def mention(self) -> str:
        """A pattern for their login anywhere in a text."""
        return as_word(self.login)

    def signature(self, prefix: str = "") -> str:
        """A pattern for a field that names them. A personal API key often bears their name, and an
        account that was made by signing in adds its provider."""
        return rf"^{prefix}(API key )?{re.escape(self.login)}(@[\w-]+)?$"

    def is_named_by(self, name: str) -> bool:
        return bool(re.match(self.signature(), name, re.IGNORECASE))

    def rows(self, model: type[Model], field: str) -> QuerySet[Any]:
        """Those whose field names them."""
        return model._base_manager.filter(**{f"{field}__iregex": self.signature()})

    def unnamed(self, text: str) -> str:
        return re.sub(self.mention, ERASED, text, flags=re.IGNORECASE)


class Tally:
    """Writes that are counted, for the report."""

    def __init__(self) -> None:
        self._changed: set[tuple[str, object]] = set()  # a row that changes twice counts once
        self._deleted: Counter[str] = Counter()

    @property
    def by_model(self) -> Counter[str]:
        return Counter(label for label, _ in self._changed) + self._deleted

    def update(self, rows: QuerySet[Any], **values: object) -> None:
        label = rows.model._meta.label
        self._changed.update((label, pk) for pk in rows.values_list("pk", flat=True))
        rows.update(**values)

    def change(self, row: Model, **values: object) -> None:
        if any(getattr(row, name) != value for name, value in values.items()):
            for name, value in values.items():
                setattr(row, name, value)
            row.save(update_fields=values)
            self._changed.add((row._meta.label, row.pk))

    def delete(self, rows: QuerySet[Any]) -> None:
        self._deleted.update(rows.delete()[1])


@transaction.atomic
def erase_person(login: str, *, actor: str) -> Counter[str]:
    """Returns how many rows were changed or deleted, by model. Votes keep counting, unnamed."""
    person, tally = Person(login=checked_login(login)), Tally()
    # The first three are copies of their words, found through the rows that still name them.
    _erase_reasons(person, tally)
    _erase_quotes(person, tally)
    _erase_prompts(person, tally)
    _erase_signed(person, tally)
    _erase_threads(person, tally)
    _erase_dismissals(person, tally)
    _erase_commands(person, tally)
    _erase_mentions(person, tally)
    _erase_accounts(person, tally)
    audit.record("person_erased", actor=actor, rows=tally.by_model.total())
    return tally.by_model


def _erase_reasons(person: Person, tally: Tally) -> None:
    votes = person.rows(Signal, "voter")
    repeated = Judgement.objects.filter(
        finding__signals__in=votes, reason=F("finding__signals__reason")
    )
    tally.update(repeated.exclude(reason=""), reason="")


def _erase_quotes(person: Person, tally: Tally) -> None:
    words = set(person.rows(ReviewThread, "author").values_list("remark", flat=True))
    for replies in _answered_threads(person).values_list("replies", flat=True):
        words.update(reply["text"] for reply in replies if person.is_named_by(reply["author"]))

    def is_theirs(quote: dict[str, str]) -> bool:
        both = f"{quote['source']} {quote['text']}"
        return person.unnamed(both) != both or any(quote["text"] in text for text in words)

    for proposal in Proposal.objects.exclude(quotes=[]).select_for_update().iterator(100):
        if (kept := [each for each in proposal.quotes if not is_theirs(each)]) != proposal.quotes:
            tally.change(proposal, quotes=kept)
            settle_corrections(proposal)
            proposal.save(update_fields=["evidence_count"])


def _erase_prompts(person: Person, tally: Tally) -> None:
    """Any prompt for a repository where they wrote may quote them without their name."""
    corrections = person.rows(Correction, "sent_by")
    reasons = person.rows(Signal, "voter").exclude(reason="")
    written_in = (
        Q(repository__in=reasons.values("finding__repository"))
        | Q(repository__in=person.rows(ReviewThread, "author").values("repository"))
        | Q(repository__in=_answered_threads(person).values("repository"))
        | Q(repository__in=person.rows(PullRequest, "author").values("repository"))
        | Q(repository__in=person.rows(StoredAnswer, "author").values("pull__repository"))
        | Q(repository__in=corrections.values("repository"))
    )
    if corrections.filter(repository=None).exists():
        written_in |= Q(repository=None)
    named = Q(prompt__iregex=person.mention) | Q(completion__iregex=person.mention)
    calls = ModelCall.objects.exclude(prompt="", completion="").filter(written_in | named)
    tally.update(calls, prompt="", completion="")
    tally.delete(KeptReply.objects.filter(written_in))
    # An answer may repeat what they wrote in its thread.
    theirs = Q(pull__in=person.rows(StoredAnswer, "author").values("pull"))
    for answer in StoredAnswer.objects.filter(theirs | Q(stored_response__iregex=person.mention)):
        tally.change(answer, stored_response=answer.without_texts())


def _answered_threads(person: Person) -> QuerySet[ReviewThread]:
    return ReviewThread.objects.filter(replies__iregex=f'"author": "{re.escape(person.login)}"')


def _erase_signed(person: Person, tally: Tally) -> None:
    for model, field, words in _SIGNED:
        tally.update(person.rows(model, field), **{field: ERASED}, **dict.fromkeys(words, ""))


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


def _erase_accounts(person: Person, tally: Tally) -> None:
    tally.update(ApiKey.objects.filter(name__iexact=person.login), name=ERASED, revoked=True)
    # At an OpenID provider people may choose that name, so such an account goes by its own.
    theirs = Identity.objects.filter(
        login__iexact=person.login, provider__kind__in=list(ForgeKind)
    ).values("user")
    with dropping_admin_history():
        tally.delete(User.objects.filter(Q(username__iexact=person.login) | Q(pk__in=theirs)))
    tally.delete(LogEntry.objects.filter(object_repr__iexact=person.login))
    actors = person.rows(AuditName, "text").filter(is_actor=True)
    # The subject of such an event quotes the cause that they gave.
    causes = AuditEvent.objects.filter(actor_number__in=actors.values("pk"), kind="rule_version")
    subjects = Q(pk__in=causes.values("subject_number")) | Q(text__iregex=person.mention)
    tally.delete(AuditName.objects.filter(subjects, is_actor=False))
    tally.delete(actors)


def occurrences(word: str) -> Counter[str]:
    """How many rows hold the word, in each text or JSON column that is not encrypted."""
    found: Counter[str] = Counter()
    textual = (models.CharField, models.TextField, models.JSONField, ArrayField)
    for model in apps.get_models():
        for field in model._meta.local_concrete_fields:  # a proxy has none
            if isinstance(field, textual) and not isinstance(field, EncryptedTextField):
                rows = model._base_manager.filter(**{f"{field.name}__iregex": as_word(word)})
                found[f"{model._meta.label}.{field.name}"] = rows.count()
    return +found
