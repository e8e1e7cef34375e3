"""What a review takes from its loop, and how its end moves a loop of the API on."""

from dataclasses import replace

from agnus.config import ReviewSettings
from agnus.jobs import Queue, enqueue
from reviews.learning import FIXED_JOB
from reviews.loop.controller import LoopState, Outcome, advance, escalate
from reviews.models import Loop, LoopRound, Review
from reviews.models.loop import LoopStatus
from reviews.pipeline.request import History
from reviews.pipeline.result import Result
from reviews.report import Status


def earlier_rounds(review: Review) -> tuple[History, Review | None]:
    """For a diff sent by API: what the rounds before it left, and the last one's review."""
    history, latest = History(), None
    if own := LoopRound.objects.filter(review=review).first():
        earlier = LoopRound.objects.filter(loop=own.loop_id, number__lt=own.number)
        for each in earlier.select_related("review").defer("review__diff"):
            if result := each.review.result:
                history, latest = history.after(result), each.review
    return history, latest


def is_for_agent(review: Review, settings: ReviewSettings) -> bool:
    if review.pull:
        return settings.loops_with(review.pull.author)
    return LoopRound.objects.filter(review=review).exists()


def follows_a_fix(review: Review, settings: ReviewSettings) -> bool:
    """Whether it is to judge an agent's fix, and raise nothing new on code already reviewed."""
    if not review.pull:
        return LoopRound.objects.filter(review=review, number__gt=1).exists()
    if review.requested or review.dry_run or not settings.loops_with(review.pull.author):
        return False
    return review.pull.loops.values_list("status", flat=True).first() == LoopStatus.WAITING


def end_round(review: Review) -> None:
    """In the transaction that ends the review. Only the first end of a round counts."""
    if review.pull_id or not (own := LoopRound.objects.filter(review=review).first()):
        return
    waiting_for_it = Loop.objects.filter(round=own.number, status=LoopStatus.REVIEWING)
    if not (loop := waiting_for_it.select_for_update().filter(pk=own.loop_id).first()):
        return
    loop.max_rounds = loop.max_rounds or review.review_settings.loop.max_rounds
    state = replace(loop.state, max_rounds=loop.max_rounds)
    if review.status == Status.DONE and (result := review.result):
        move_on(loop, state, review, result)
    else:
        loop.state = escalate(state, review.summary)
        loop.save()


def move_on(loop: Loop, state: LoopState, review: Review, result: Result) -> None:
    # Who dismissed a finding is kept with the finding, where erasing a person reaches it.
    unnamed = [replace(f, dismissed_by=f.dismissed_by and "a person") for f in result.findings]
    loop.state = state = advance(state, replace(result, findings=tuple(unnamed)))
    loop.save()
    if state.outcome is Outcome.PASSED and any(each.finding.replacement for each in state.resolved):
        enqueue(FIXED_JOB, Queue.ANALYSIS, key=f"fixed:{loop.pk}", review_id=str(review.pk))
