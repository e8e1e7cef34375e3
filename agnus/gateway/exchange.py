"""One question put to one endpoint, over as many turns as it takes, until it is answered."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf
from time import monotonic, sleep

from agnus.environment import setting
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.completions import Completion, cut_off
from agnus.gateway.conversation import Conversation, Offer, Turn
from agnus.gateway.dialect import Dialect
from agnus.gateway.meter import Meter
from agnus.gateway.rejections import Rejection
from agnus.gateway.routes import Route
from agnus.gateway.turns import Turns, note
from agnus.gateway.values import (
    Answer,
    BudgetSpent,
    Fault,
    ModelFailed,
    T,
    ToolResult,
    UnusableReply,
    Usage,
)
from agnus.redaction import Tokeniser, hide_cards, tags_in

FIRST_BACKOFF = 0.5
LONGEST_SLEEP = 20  # seconds; a longer wait is the caller's to schedule

# Only a dialect that got an answer is kept, so one misread error cannot spoil later calls.
_dialects: dict[str, Dialect] = {}


class Exchange:
    def __init__(
        self,
        route: Route,
        turns: Turns,
        tokeniser: Tokeniser,
        checkpoint: Checkpoint,
        deadline: float | None,
        paid: Sequence[str],
    ) -> None:
        """The prompt has been through `tokeniser`, and `checkpoint` has its tags.

        `paid` are the replies that an earlier attempt at the same job got, turn by turn.
        """
        self.route, self.endpoint, self.turns = route, route.endpoint, turns
        self.tokeniser = tokeniser
        self.checkpoint = checkpoint
        self.meter = Meter(self.endpoint, inf if deadline is None else deadline)
        self._paid = list(paid)
        self._settings = self.endpoint.model_dump_json()
        self.dialect = _dialects.get(self._settings) or Dialect.first_for(self.endpoint)

    def answer(self, parse: Callable[[str], T], retries: int) -> Answer[T]:
        failures = 0
        while True:
            try:
                is_new = not self._paid
                reply = self._new_reply() if is_new else self._paid_reply()
                if reply.calls:
                    self._keep(reply, is_new)
                    self._run_tools(reply)
                    failures = 0
                    continue
                value = self._parsed(reply, parse)
                self._keep(reply, is_new)
            except Fault as fault:
                self._paid.clear()
                self._recover(fault, failures, retries)
                failures += fault.passing
            except BudgetSpent as spent:
                if not self.turns.taken:
                    spent.usage = self.meter.usage
                    raise
                self.turns.take_back(everything=False)  # a shorter request may still fit
            else:
                return Answer(
                    value=value,
                    endpoint=self.endpoint.name,
                    model=self.endpoint.model,
                    usage=self.meter.usage,
                    lacked_tools=bool(self.turns.investigation) and not self.dialect.tools,
                )

    def _paid_reply(self) -> Completion:
        reply = Completion.model_validate_json(self._paid.pop(0))
        self.dialect = replace(self.dialect, api=reply.api)
        self.meter.usage += Usage(calls=1) + reply.spent(self.endpoint)
        return reply

    def _keep(self, reply: Completion, is_new: bool) -> None:
        if is_new and (question := self.turns.prompt.identity):
            turn, body = len(self.turns.taken), reply.model_dump_json()
            self.checkpoint.ledger.keep_reply(question, self.route.identity, turn, body)

    def _new_reply(self) -> Completion:
        while True:  # each time round gives something up, so it ends
            said = self.turns.next_request(self.dialect, self.meter, self.checkpoint)
            reply = self._sent(said)
            if isinstance(reply, Dialect):
                self.dialect = reply
                continue
            _dialects[self._settings] = self.dialect
            reply.require_whole_prompt(self.endpoint, said.text)
            if said.turns:
                reply.require_growth(said.turns[-1].reply, said.news)
            reply.require_whole()
            if not reply.calls or said.offer is Offer.OPEN:
                return reply
            if said.offer is Offer.NONE:
                complaint = "it called a tool, and there are none."
                raise Fault("The model would not answer.", passing=True, complaint=complaint)
            self.dialect = replace(self.dialect, obeys_tool_choice=False)

    def _sent(self, said: Conversation) -> Completion | Dialect:
        """The reply, or a dialect that the endpoint may like better."""
        key = self.endpoint.stored_key or api_key(self.endpoint.api_key_env)
        response = self.meter.send(said, self.dialect, key, self.checkpoint)
        if isinstance(response, Completion):
            return response
        rejection = Rejection.read(response, key=key)
        if rejection.is_a_cut_reply:
            raise cut_off()
        if other := self.dialect.after(rejection, begun=bool(said.turns)):
            return other
        fault = rejection.fault(private=f"{key or ''} {said.text}")
        fault.down = rejection.would_refuse_any_prompt
        raise fault

    def _run_tools(self, reply: Completion) -> None:
        calls = [replace(c, arguments=self.tokeniser.restore(c.arguments)) for c in reply.calls]
        results = self.turns.run(calls, reply)
        self.turns.add(Turn(reply=reply, results=tuple(map(self._cleared, results))))

    def _cleared(self, result: ToolResult) -> str:
        """A tool's result passes policy and the tokeniser, as the prompt did."""
        tagged = self.checkpoint.tagged(result.tags | tags_in(result.text))
        if not tagged.allows(self.endpoint):
            return note("withheld")
        self.checkpoint = tagged
        return self.tokeniser.hide(result.text)

    def _parsed(self, reply: Completion, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.tokeniser.restore(hide_cards(reply.content)))
        except UnusableReply as unusable:
            # The reason goes out with the next request, and may quote the reply.
            self.checkpoint = self.checkpoint.tagged(tags_in(unusable.reason))
            reason = self.tokeniser.hide(unusable.reason)[:300].rstrip(".") + "."
            message = f"The model's reply could not be used: {reason}"
            raise Fault(message, passing=True, complaint=reason) from None

    def _recover(self, fault: Fault, failures: int, retries: int) -> None:
        """Get ready for another attempt, or give up."""
        if self.turns.taken and not (fault.passing or fault.down):
            # What the tools brought was too much, or was refused. The change can still be judged.
            self.turns.take_back(everything=not fault.too_long)
            return
        backoff = 0 if fault.complaint else FIRST_BACKOFF * 2**failures * random.uniform(1, 1.5)
        wait = min(backoff, LONGEST_SLEEP) if fault.wait is None else fault.wait
        cannot_wait = wait > LONGEST_SLEEP or monotonic() + wait >= self.meter.deadline
        is_outage = fault.passing and not fault.complaint
        if is_outage and self.checkpoint.probing:
            retries = 0
        if cannot_wait or not fault.passing or failures >= retries:
            raise ModelFailed(
                hide_cards(str(fault)),
                usage=self.meter.usage,
                retry_after=max(fault.wait or 0, 1) if is_outage else None,
                too_long=fault.too_long,
                down=fault.down,
            ) from None
        if fault.complaint:
            self.turns.complain(fault.complaint)
        sleep(wait)


def api_key(setting_name: str | None) -> str | None:
    if setting_name is None:
        return None
    key = setting(setting_name)
    if key is None:
        raise Fault(f"The model's key is missing. Set {setting_name}.")
    if not (key.isascii() and key.isprintable()):
        raise Fault(f"{setting_name} holds characters that no key has. Copy it again.")
    return key
