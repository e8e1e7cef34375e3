"""Choosing how a proposal can be replayed, and saying what came of it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agnus.gateway import ModelFailed
from agnus.jobs import Lease, enqueue
from agnus.jobs.skips import Skipped
from agnus.models import Job
from agnus.repositories.settings import config_for
from feedback.memory.past_reviews import PastReview, past_reviews, replayable
from feedback.models import Proposal
from feedback.models.backtest import Backtest, Effect, Method, Place, Tally
from feedback.proposals.backtests.comparison import Comparison, model_hits, narrows, pattern_hits
from feedback.proposals.backtests.sentence import NOT_BACKTESTED, SAME_PATTERN, summary_of
from rules.values import RuleContent, RuleStatus, Standard

SAMPLE = 10
MAX_PLACES = 200
RESERVE_SECONDS = 300  # no backtest starts with less of the job's time left
SAVING_SECONDS = 30

_PATTERN = {"pattern", "language"}
_PROSE = {"statement", "rationale", "bad_examples", "good_examples"}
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
    if not Job.objects.unfinished().filter(name="backtest").exclude(pk=lease.job.pk).exists():
        enqueue("backtest")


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
    before, method, replayed, caveat = proposal.before, Method.EXACT, len(history), ""
    if _only_narrows(proposal):
        places = [place for past in history for place in comparison.by_scope(past)]
    elif content.pattern:
        places = [place for past in history for place in _exact(past, comparison, standard, before)]
    else:
        comparable = [past for past in history if _is_comparable(past, proposal)]
        places, replayed, caveat = _sampled(comparable, comparison, standard, deadline)
        method = Method.SAMPLE
    if not history:
        caveat = "There are no stored reviews to replay it on yet."
    if proposal.only_rewords_a_pattern:
        caveat = f"{SAME_PATTERN} {caveat}".strip()
    independent = Tally.of([place for place in places if not place.own_evidence])
    own = Tally.of([place for place in places if place.own_evidence])
    method = method if replayed else Method.NONE
    return Backtest(
        method=method,
        summary=summary_of(method, before is None, replayed, independent, own),
        caveat=caveat,
        reviews_available=replayable(proposal).count(),
        reviews_replayed=replayed,
        independent=independent,
        own_evidence=own,
        places=sorted(places, key=_worth_seeing)[:MAX_PLACES],
    )


def _only_narrows(proposal: Proposal) -> bool:
    """If so, its comments would have been those that were made, less some."""
    before, after = proposal.before, proposal.content
    if before is None:
        return False
    checks = _PATTERN if before.pattern else _PATTERN | _PROSE
    is_same_check = before.model_dump(include=checks) == after.model_dump(include=checks)
    return is_same_check and narrows(before.scope, after.scope)


def _exact(
    past: PastReview, comparison: Comparison, standard: Standard, before: RuleContent | None
) -> Iterator[Place]:
    anyway = None
    if before and before.pattern:
        anyway = pattern_hits(past, replace(standard, content=before))
    return comparison.by_hits(past, pattern_hits(past, standard), anyway)


def _is_comparable(past: PastReview, proposal: Proposal) -> bool:
    """Where the rule should have spoken and did not yet exist, all that it says would look new."""
    rule, before = proposal.rule, proposal.before
    if not (rule and before and any(map(before.covers, past.files))):
        return True
    return past.review.created_at >= rule.created_at


def _sampled(
    history: Sequence[PastReview], comparison: Comparison, standard: Standard, deadline: float
) -> tuple[list[Place], int, str]:
    config = config_for(history[0].review.repository if history else None)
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
