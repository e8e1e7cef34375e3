"""Whether a model may look further or has to answer, and what its next request says."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from agnus.gateway.budgets import BYTES_PER_TOKEN
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.completions import Completion
from agnus.gateway.conversation import Conversation, Offer, Turn
from agnus.gateway.dialect import Dialect
from agnus.gateway.meter import Meter
from agnus.gateway.values import Investigation, Prompt, ToolCall, ToolResult

# Characters that the tools return in one turn.
MAX_RESULTS, MIN_RESULTS = 48_000, 2_000


@cache
def note(name: str) -> str:
    path = files("agnus.gateway") / "prompts" / f"{name}.txt"
    return path.read_text(encoding="utf-8").strip()


class Turns:
    def __init__(self, prompt: Prompt, investigation: Investigation | None, room: int) -> None:
        """`room` is the characters that the endpoint's window holds beside an answer."""
        self.prompt, self.investigation, self._room = prompt, investigation, room
        self.taken: list[Turn] = []
        self._complaints: list[str] = []  # about the replies since the last turn
        self._cornered = False

    def next_request(self, dialect: Dialect, meter: Meter, checkpoint: Checkpoint) -> Conversation:
        offer = self._offer(dialect, meter, checkpoint)
        closing = [note("last")] if self.taken and offer is not Offer.OPEN else []
        # A bad reply may mean that the endpoint took the schema and ignored it.
        if offer is Offer.NONE and (dialect.reply_format != "json_schema" or self._complaints):
            closing.append(note("schema").format(schema=json.dumps(self.prompt.schema)))
        if self._complaints:
            closing.append(note("again").format(reason=self._complaints[-1]))
        return replace(self._so_far(offer), closing="\n\n".join(closing))

    def run(self, calls: Sequence[ToolCall], reply: Completion) -> Sequence[ToolResult]:
        if not self.investigation:  # a reply that was kept from before the settings changed
            return [ToolResult(text=note("last"))] * len(calls)
        taken = len(reply.written) + reply.thinking * BYTES_PER_TOKEN
        room = min(self._room_left() - taken, MAX_RESULTS)
        return self.investigation.toolbox.run(calls, max(room, 0))

    def add(self, turn: Turn) -> None:
        self.taken.append(turn)
        self._complaints.clear()

    def complain(self, reason: str) -> None:
        self._complaints.append(reason)

    def take_back(self, *, everything: bool) -> None:
        """Forget the last turn or all of them. The next request asks for the answer."""
        del self.taken[0 if everything or self._cornered else -1 :]
        self._cornered = True

    def _offer(self, dialect: Dialect, meter: Meter, checkpoint: Checkpoint) -> Offer:
        investigation = self.investigation
        if not (investigation and dialect.tools) or self._cornered or len(self._complaints) > 1:
            return Offer.NONE
        read, waiting = meter.tokens_of(self._so_far(Offer.OPEN)), investigation.unanswered()
        results = min(self._room_left(), MAX_RESULTS)
        # Looking must never cost an answer: not this question's, nor that of one beside it.
        answers = waiting * (read + results // BYTES_PER_TOKEN)
        if (
            len(self.taken) < investigation.rounds
            and results >= MIN_RESULTS
            and meter.has_time_for_two
            and meter.affords(checkpoint, calls=2 * waiting, read=read + answers)
        ):
            return Offer.OPEN
        if not self.taken or self._complaints or not dialect.obeys_tool_choice:
            return Offer.NONE
        # Ollama ignores the choice, which takes one more request to find out.
        spare = meter.affords(checkpoint, calls=2 * waiting, read=read * (waiting + 1))
        return Offer.CLOSED if spare else Offer.NONE

    def _so_far(self, offer: Offer) -> Conversation:
        if not self.investigation or (offer is Offer.NONE and not self.taken):
            return Conversation(prompt=self.prompt, turns=tuple(self.taken))
        system = f"{self.prompt.system}\n\n{self.investigation.instructions}".strip()
        return Conversation(
            prompt=replace(self.prompt, system=system),
            turns=tuple(self.taken),
            tools=tuple(self.investigation.toolbox.tools),
            offer=offer,
        )

    def _room_left(self) -> int:
        said = self._so_far(Offer.OPEN)
        return self._room - len(said.text) - len(said.definitions) - said.thinking * BYTES_PER_TOKEN
