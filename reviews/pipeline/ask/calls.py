"""Asking the model, in one conversation for each part of the change."""

from collections.abc import Sequence
from concurrent.futures import Executor
from math import ceil

from agnus.gateway import Answer, ModelFailed
from agnus.gateway.budgets import out_of_calls
from reviews.core.batches import Batch, Opinion, Piece, Reply, halved
from reviews.core.request import Request
from reviews.pipeline.ask.parts import in_parts
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.ground.excerpts import Excerpts
from reviews.pipeline.ground.prompt import Briefing, characters_in
from reviews.pipeline.ground.reply import parse_reply

# Models overlook more in a longer prompt, whatever their window holds.
MAX_BATCH_CHARACTERS = 80_000
MIN_BATCH_CHARACTERS = 1_000
CHANGE_SHARE = 2 / 3  # of a small window's free room; the rest is for what the tools bring
KEPT_FOR_SECOND_LOOK = 0.15  # of the review's calls


def ask_model(
    request: Request,
    briefing: Briefing,
    pieces: Sequence[Piece],
    excerpts: Excerpts,
    tools: Tools,
    depth: int,
    pool: Executor,
) -> Opinion:
    opinion = Opinion()
    if why_not := request.model_ban or request.gateway.refusal:
        opinion.miss(pieces, why_not)
        return opinion
    free = request.gateway.prompt_budget - characters_in(briefing.prompt([]))
    waiting, opinion.rounds = _plan(pieces, excerpts, free, depth, request.max_model_calls)
    unanswered: set[int] = set()
    outages: list[ModelFailed] = []

    def ask(batch: Batch) -> Answer[Reply] | ModelFailed:
        investigation = tools.for_rounds(opinion.rounds, unanswered.__len__)
        try:
            if outages:  # the other parts would only use up the limit of calls
                return ModelFailed(str(outages[0]), retry_after=outages[0].retry_after)
            return request.gateway.ask(
                briefing.prompt(batch),
                parse_reply,
                investigation=investigation,
                deadline=request.deadline,
            )
        except ModelFailed as failure:
            outages.extend([failure] if failure.retry_after and failure.down else [])
            return failure
        finally:
            unanswered.discard(id(batch))

    calls_left = request.max_model_calls
    while waiting and calls_left:
        sent, waiting = waiting[:calls_left], waiting[calls_left:]
        unanswered.update(map(id, sent))
        for batch, answer in zip(sent, pool.map(ask, sent), strict=True):
            opinion.usage += answer.usage
            calls_left -= bool(answer.usage.calls)
            if isinstance(answer, Answer):
                opinion.add(batch, answer)
            elif answer.too_long and (halves := halved(batch)):
                waiting += halves
            else:
                opinion.miss(batch, str(answer))
                opinion.lasting |= not answer.may_lift
                opinion.retry_after = answer.retry_after or opinion.retry_after
    opinion.lasting |= bool(waiting)
    for batch in waiting:
        opinion.miss(batch, out_of_calls(request.max_model_calls))
    return opinion


def _plan(
    pieces: Sequence[Piece], excerpts: Excerpts, free: int, depth: int, max_calls: int
) -> tuple[list[Batch], int]:
    """The parts, and the rounds with tools that each may have.

    Reading all changed lines comes first. Their surroundings and the tools get what is left.
    """
    room = max(min(free, MAX_BATCH_CHARACTERS), MIN_BATCH_CHARACTERS)
    calls = max(max_calls - ceil(max_calls * KEPT_FOR_SECOND_LOOK), 1)
    parts = in_parts(pieces, room)
    if len(parts) <= calls:
        roomy = max(min(int(free * CHANGE_SHARE), room), MIN_BATCH_CHARACTERS) if depth else room
        widened = in_parts([excerpts.widened(piece) for piece in pieces], roomy)
        parts = widened if len(widened) <= max(len(parts), calls // 3) else parts
    return parts, max(min(depth, calls // len(parts) - 1), 0)
