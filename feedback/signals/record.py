"""Storing a signal, and all that follows from it."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.redaction.secrets import mask_message
from feedback.calibration.recall_watch import watch_after_signal
from feedback.memory.suppressions import defers, refresh_suppressions
from feedback.memory.vectors import forget_vectors
from feedback.models import Judgement, Outcome, Signal
from feedback.models.signal import MAX_REASON, strongest_first
from reviews.core.talk import OBJECTIONS
from reviews.jobs.republish import set_dismissed_by
from reviews.models import StoredFinding


@transaction.atomic
def record_signal(
    finding: StoredFinding,
    value: str,
    *,
    source: Signal.Source,
    authority: Signal.Authority,
    voter: str = "",
    reason: str = "",
    teaches: bool = True,
    key: str = "",
    given_at: datetime | None = None,
) -> Signal:
    """A signal whose `key` is stored already adds nothing."""
    finding = _locked(finding)
    if key and (known := finding.signals.filter(source=source, key=key).first()):
        return known
    if value == Signal.Value.REJECTED and not reason:
        reason = _reason_in_its_thread(finding, voter, source)
    signal = Signal.objects.create(
        finding=finding,
        signal=value,
        source=source,
        authority=authority,
        voter=voter,
        reason=mask_message(reason)[:MAX_REASON],
        teaches=teaches,
        routing=finding.review.routing_of(finding.finding),
        key=key,
        given_at=given_at or timezone.now(),
    )
    _judge(finding, signal)
    return signal


@transaction.atomic
def set_withdrawn(signal: Signal, withdrawn: bool) -> None:
    finding = _locked(signal.finding)
    Signal.objects.filter(pk=signal.pk).update(withdrawn=withdrawn)
    _judge(finding, signal)


@transaction.atomic
def strike(signal: Signal) -> None:
    """For one that no person gave."""
    finding = _locked(signal.finding)
    signal.delete()
    _judge(finding, signal)


@transaction.atomic
def add_reason(finding: StoredFinding, voter: str, reason: str) -> None:
    """For a person who rejected it first, and said why afterwards."""
    finding = _locked(finding)
    bare = finding.signals.filter(signal=Signal.Value.REJECTED, voter__iexact=voter, reason="")
    for signal in bare:
        signal.reason = reason[:MAX_REASON]
        signal.save(update_fields=["reason"])
        _judge(finding, signal)


def as_reason(objection: str) -> str:
    """One that opens with "Later in the function" is no promise to fix it later."""
    return f"In the thread: {objection}" if defers(objection) else objection


def _reason_in_its_thread(finding: StoredFinding, voter: str, source: Signal.Source) -> str:
    """The voter's own. A finding that was merged as it stood takes that of whoever objected."""
    objections = finding.answers.filter(may_teach=True, outcome__in=OBJECTIONS).exclude(said="")
    if source != Signal.Source.MERGE:
        objections = objections.filter(author__iexact=voter)
    return as_reason(objections.values_list("said", flat=True).last() or "")


def _locked(finding: StoredFinding) -> StoredFinding:
    # Two votes at once would each judge the finding without the other.
    return StoredFinding.objects.select_for_update().get(pk=finding.pk)


def _judge(finding: StoredFinding, changed: Signal) -> None:
    standing = strongest_first(finding.signals.all())
    strongest = standing.first()
    set_dismissed_by(finding, _dismisser(strongest))
    before = Judgement.objects.filter(pk=finding.pk).first()
    if not strongest or _defers(strongest):
        Judgement.objects.filter(pk=finding.pk).delete()
    else:
        teacher = next((s for s in standing.filter(teaches=True) if not _defers(s)), None)
        judgement = before or Judgement(
            finding=finding,
            repository_id=finding.repository_id,
            signature=finding.signature,
            confidence=finding.confidence,
            rule_id=(finding.rule_id or "") if finding.curated else "",
        )
        lesson = _outcome(teacher) if teacher else ""
        if lesson != judgement.lesson:
            judgement.lesson, judgement.lifted, judgement.embedded_with = lesson, False, ""
            # In this transaction, so that no review sees an example that has been withdrawn.
            forget_vectors(finding.pk)
            enqueue("embed", finding.repository_id, finding_id=str(finding.pk))
        # A dry run posted nothing, so no figure counts it.
        judgement.outcome = "" if finding.review.dry_run else _outcome(strongest)
        judgement.judged_at = strongest.given_at
        judgement.reason = teacher.reason if teacher else ""
        if changed == teacher:
            judgement.freshness = 1
        judgement.save()
    refresh_suppressions(finding)
    watch_after_signal(finding)


def _defers(signal: Signal) -> bool:
    return signal.signal == Signal.Value.REJECTED and defers(signal.reason)


def _outcome(signal: Signal) -> str:
    ignored = (signal.source, signal.signal) == (Signal.Source.MERGE, Signal.Value.REJECTED)
    return Outcome.IGNORED if ignored else signal.signal


def _dismisser(strongest: Signal | None) -> str:
    if strongest and strongest.authority == Signal.Authority.WRITER:
        return strongest.voter if strongest.signal == Signal.Value.REJECTED else ""
    return ""
