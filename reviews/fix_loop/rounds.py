"""A stored loop's rounds: sending a diff, what its review takes from the loop, and what follows."""

from dataclasses import replace

from django.db import transaction
from django.utils.crypto import salted_hmac

from agnus.config import ReviewSettings
from agnus.diffs import parse_diff
from agnus.errors import BadInput, Conflict
from agnus.jobs import enqueue
from agnus.models import Repository
from reviews.core.loop_state import LoopState, Outcome, Standing, advance, escalate
from reviews.core.report import Status
from reviews.core.request import History
from reviews.core.result import Result
from reviews.models import Loop, LoopRound, PullRequest, Review
from reviews.models.loop import LoopStatus
from reviews.requests import Submission, review_diff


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
        enqueue(
            "note-agent-fixes",
            review.repository_id,
            key=f"fixed:{loop.pk}",
            review_id=str(review.pk),
        )


@transaction.atomic
def start_loop(repository: Repository, submission: Submission, max_rounds: int | None) -> Loop:
    loop = Loop(repository=repository, max_rounds=max_rounds)
    loop.state = LoopState(base_files=_base_files(submission))
    loop.status = LoopStatus.REVIEWING
    loop.save()
    _queue_round(loop, submission)
    return loop


@transaction.atomic
def submit_round(loop: Loop, submission: Submission, number: int | None) -> Loop:
    """A repeat changes nothing. With no number, only the diff that was sent last is a repeat."""
    # Two copies of one request must not both find their round free.
    loop = Loop.objects.select_for_update().get(pk=loop.pk)
    if loop.pull_id:
        raise Conflict("This loop follows a pull request. Push to its branch instead.")
    taken = loop.rounds.filter(number=number or loop.round).first()
    if taken and taken.sent == _digest(submission):
        return loop
    if taken and number:
        raise Conflict(f"Round {number} was already sent, with another diff.")
    if loop.status == LoopStatus.REVIEWING:
        raise Conflict(f"Round {loop.round} is still being reviewed. Wait for its instructions.")
    if loop.status != LoopStatus.WAITING:
        raise Conflict(f"This loop has {loop.status}. Start a new one.")
    if number and number != loop.round + 1:
        raise Conflict(f"The next round is {loop.round + 1}, not {number}.")
    # Without a file of rules, their findings would vanish and look fixed.
    if missing := set(loop.state.base_files) - submission.files.keys():
        raise BadInput(f"Round 1 had {min(missing)} in `files`. Send it with every round.")
    loop.round, loop.status = loop.round + 1, LoopStatus.REVIEWING
    loop.save(update_fields=["round", "status"])
    _queue_round(loop, submission)
    return loop


def _queue_round(loop: Loop, submission: Submission) -> None:
    review = review_diff(loop.repository, submission, dry_run=False)
    loop.rounds.create(number=loop.round, review=review, sent=_digest(submission))


def _base_files(submission: Submission) -> tuple[str, ...]:
    edited = parse_diff(submission.diff).files if submission.files else ()
    return tuple(sorted(submission.files.keys() - {file.path for file in edited}))


def _digest(submission: Submission) -> str:
    # Keyed, as the diff may hold a password that a plain hash would let someone guess.
    return salted_hmac("loop round", submission.diff, algorithm="sha256").hexdigest()


def hides_a_blocker(pull: PullRequest, result: Result) -> bool:
    """A review that passes only because the agent hid a blocker must not turn the status green.

    That holds until someone asks for another review. A later push may be the agent's.
    """
    loop = pull.loops.first()
    if not loop or loop.status != LoopStatus.ESCALATED:
        return False
    silenced = (each for each in loop.state.blockers if each.standing is Standing.SILENCED)
    # One that only a comment silences is among the findings, and decides the verdict itself.
    if {each.finding.fingerprint for each in silenced} <= {f.fingerprint for f in result.findings}:
        return False
    last_round = loop.rounds.values_list("review__created_at", flat=True).latest("number")
    return not pull.reviews.filter(
        requested=True, dry_run=False, created_at__gt=last_round
    ).exists()
