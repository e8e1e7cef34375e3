"""Choosing how a proposal can be replayed, and saying what came of it."""

import time
from collections.abc import Sequence
from dataclasses import replace

from agnus.config import load_operator_config
from agnus.gateway import ModelFailed
from agnus.jobs import Lease, Queue, enqueue
from agnus.models import Job
from feedback.backtests.comparing import Comparison
from feedback.backtests.history import PastReview, past_reviews, replayable
from feedback.backtests.narrowing import narrows
from feedback.backtests.replaying import model_hits, pattern_hits
from feedback.backtests.values import Backtest, Effect, Method, Place, Tally
from feedback.backtests.wording import NOT_BACKTESTED, summary_of
from feedback.models import Proposal
from feedback.skipping import Skipped
from rules.values import RuleStatus, Standard

BACKTEST_JOB = "backtest"
SAMPLE = 10
MAX_PLACES = 200
RESERVE_SECONDS = 300  # no backtest starts with less of the job's time left
SAVING_SECONDS = 30

_LABELS = {"scope", "tags", "severity", "category", "status"}
_LOST_FIRST = {"accepted": 0, "rejected": 1}


def backtest_waiting(lease: Lease) -> None:
    waiting = Proposal.objects.filter(status__in=Proposal.UNDECIDED, stored_backtest__isnull=True)
    for proposal_id in waiting.values_list("pk", flat=True):
        if time.monotonic() > lease.deadline - RESERVE_SECONDS:
            _leave_the_rest(lease)
            return
        # Read afresh, as another job may have done it since.
        if not (proposal := waiting.filter(pk=proposal_id).first()):
            continue
        lease.confirm()
        result = _attempt(proposal, lease.deadline - SAVING_SECONDS).model_dump(mode="json")
        # A curator may have edited it meanwhile, and then this result is not theirs.
        same = Proposal.objects.filter(pk=proposal.pk, stored_content=proposal.stored_content)
        same.update(stored_backtest=result)
        same.filter(status=Proposal.Status.BACKTESTING).update(status=Proposal.Status.PENDING)


def _leave_the_rest(lease: Lease) -> None:
    """To one job at most, or each hourly run would start another chain of them."""
    unfinished = Job.objects.filter(
        name=BACKTEST_JOB, state__in=[Job.State.QUEUED, Job.State.RUNNING]
    )
    if not unfinished.exclude(pk=lease.job.pk).exists():
        enqueue(BACKTEST_JOB, Queue.ANALYSIS)


def _attempt(proposal: Proposal, deadline: float) -> Backtest:
    """One that breaks is a result too: until there is one, no curator can approve."""
    skipped = Skipped()
    with skipped.on_error(f"The backtest of proposal {proposal.pk}"):
        return backtest(proposal, deadline)
    (why,) = skipped.reasons.values()
    return Backtest(
        method=Method.NONE,
        summary=NOT_BACKTESTED,
        caveat=f"The backtest failed: {why}",
        reviews_available=replayable(proposal).count(),
        reviews_replayed=0,
    )


def backtest(proposal: Proposal, deadline: float) -> Backtest:
    history, comparison = past_reviews(proposal), Comparison(proposal)
    content = proposal.content.model_copy(update={"status": RuleStatus.ACTIVE})
    standard = Standard(
        id=proposal.rule_id or "proposed", version="", content=content, curated=True
    )
    method, replayed, caveat = Method.EXACT, len(history), ""
    if _only_narrows(proposal):
        places = [place for past in history for place in comparison.by_scope(past)]
    elif content.pattern:
        hits = ((past, pattern_hits(past, standard)) for past in history)
        places = [place for past, found in hits for place in comparison.by_hits(past, found)]
    else:
        places, replayed, caveat = _sampled(history, comparison, standard, deadline)
        method = Method.SAMPLE
    independent = Tally.of([place for place in places if not place.own_evidence])
    own = Tally.of([place for place in places if place.own_evidence])
    method = method if replayed else Method.NONE
    return Backtest(
        method=method,
        summary=summary_of(method, proposal.before is None, replayed, independent, own),
        caveat=caveat if history else "There are no stored reviews to replay it on yet.",
        reviews_available=replayable(proposal).count(),
        reviews_replayed=replayed,
        independent=independent,
        own_evidence=own,
        places=sorted(places, key=_worth_seeing)[:MAX_PLACES],
    )


def _only_narrows(proposal: Proposal) -> bool:
    """If so, its comments would have been those that were made, less some."""
    before, after = proposal.before, proposal.content
    if before is None or before.model_dump(exclude=_LABELS) != after.model_dump(exclude=_LABELS):
        return False
    return narrows(before.scope, after.scope)


def _sampled(
    history: Sequence[PastReview], comparison: Comparison, standard: Standard, deadline: float
) -> tuple[list[Place], int, str]:
    config = load_operator_config()
    if not config.endpoints:
        return [], 0, "Only a model can apply this rule, and none is configured."
    in_scope = [past for past in history if any(map(standard.content.covers, past.files))]
    # Half show what becomes of the rule's present comments, and the rest what it would add.
    commented = [past for past in in_scope if comparison.said(past)][: SAMPLE // 2]
    sample = [*commented, *(past for past in in_scope if past not in commented)][:SAMPLE]
    places: list[Place] = []
    replayed, problem = 0, ""
    for past in sample:
        try:
            first = replace(past, later=())
            places += comparison.by_hits(first, model_hits(first, standard, config, deadline))
            replayed += 1
        except ModelFailed as failure:
            problem = f" Some could not be replayed: {failure}"
    caveat = (
        f"A sample, through the model: {replayed} of the {len(in_scope)} recent reviews with files "
        f"in scope. A model may answer otherwise next time.{problem}"
    )
    return places, replayed, caveat


def _worth_seeing(place: Place) -> tuple[bool, bool, int]:
    return place.effect is Effect.KEPT, place.own_evidence, _LOST_FIRST.get(place.outcome, 2)
