"""Stage 4: asking the model, in as many calls as the change needs."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from uuid import UUID

from agnus.gateway import Answer, ModelFailed, Usage
from reviews.pipeline.batches import Batch, Piece, halved, packed
from reviews.pipeline.findings import Finding
from reviews.pipeline.prompting import Briefing, characters_in
from reviews.pipeline.replies import Reply, parse_reply
from reviews.pipeline.request import Request

# Models overlook more in a longer prompt, whatever their window holds.
MAX_BATCH_CHARACTERS = 80_000
MIN_BATCH_CHARACTERS = 1_000


@dataclass(kw_only=True)
class Opinion:
    """The model's answers, added up."""

    findings: list[Finding] = field(default_factory=list)
    overview: str = ""
    rechecked: set[UUID] = field(default_factory=set)  # open blockers that it looked at
    fixed: set[UUID] = field(default_factory=set)  # those that it calls fixed
    missed: dict[str, str] = field(default_factory=dict)  # path: why it did not see all of it
    usage: Usage = field(default_factory=Usage)
    model: str | None = None  # the one that answered first
    endpoint: str | None = None
    retry_after: float | None = None

    def add(self, batch: Batch, answer: Answer[Reply]) -> None:
        self.findings += answer.value.findings
        self.model, self.endpoint = self.model or answer.model, self.endpoint or answer.endpoint
        self.overview = self.overview or answer.value.summary
        blockers = {piece.label: piece.blocker.id for piece in batch if piece.blocker}
        self.rechecked.update(blockers.values())
        self.fixed.update(blockers[label] for label in answer.value.fixed if label in blockers)

    def miss(self, batch: Batch, why: str) -> None:
        self.missed.update({piece.path: why for piece in batch})


def ask_model(
    request: Request, briefing: Briefing, pieces: Sequence[Piece], pool: Executor
) -> Opinion:
    opinion = Opinion()
    if why_not := request.model_ban or request.gateway.refusal:
        opinion.miss(pieces, why_not)
        return opinion

    def ask(batch: Batch) -> Answer[Reply] | ModelFailed:
        prompt = briefing.prompt(batch)
        if characters_in(prompt) > request.gateway.prompt_budget:
            return ModelFailed("It does not fit the model's context window.", too_long=True)
        try:
            return request.gateway.ask(prompt, parse_reply, deadline=request.deadline)
        except ModelFailed as failure:
            return failure

    room = min(
        request.gateway.prompt_budget - characters_in(briefing.prompt([])), MAX_BATCH_CHARACTERS
    )
    waiting = packed(pieces, max(room, MIN_BATCH_CHARACTERS))
    calls_left = request.max_model_calls
    while waiting and calls_left:
        sent, waiting = waiting[:calls_left], waiting[calls_left:]
        for batch, answer in zip(sent, pool.map(ask, sent), strict=True):
            opinion.usage += answer.usage
            calls_left -= bool(answer.usage.calls)
            if isinstance(answer, Answer):
                opinion.add(batch, answer)
            elif answer.too_long and (halves := halved(batch)):
                waiting += halves
            else:
                opinion.miss(batch, str(answer))
                opinion.retry_after = answer.retry_after or opinion.retry_after
    for batch in waiting:
        opinion.miss(
            batch, f"The review reached its limit of {request.max_model_calls} model calls."
        )
    return opinion
