"""Starting a loop by API, and sending it each next diff."""

from django.db import transaction
from django.utils.crypto import salted_hmac

from agnus.diffs import parse_diff
from agnus.errors import BadInput, Conflict
from agnus.models import Repository
from reviews.loop.controller import LoopState
from reviews.models import Loop
from reviews.models.loop import LoopStatus
from reviews.requesting import Submission, review_diff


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
