"""One question put to one endpoint, until it is answered or the retries are spent."""

import random
from collections.abc import Callable
from itertools import count
from math import inf
from time import monotonic, sleep

from agnus.compliance import Tokeniser, hide_cards, tags_in
from agnus.config import Endpoint
from agnus.environment import setting
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.completions import Completion
from agnus.gateway.dialect import Dialect
from agnus.gateway.metering import Meter
from agnus.gateway.rejections import Rejection
from agnus.gateway.values import (
    Answer,
    BudgetSpent,
    Fault,
    ModelFailed,
    Prompt,
    T,
    UnusableReply,
    Usage,
)

FIRST_BACKOFF = 0.5
LONGEST_SLEEP = 20  # seconds; a longer wait is the caller's to schedule

# Only a dialect that got an answer is kept, so one misread error cannot spoil later calls.
_dialects: dict[Endpoint, Dialect] = {}


class Exchange:
    def __init__(
        self,
        endpoint: Endpoint,
        prompt: Prompt,
        tokeniser: Tokeniser,
        checkpoint: Checkpoint,
        deadline: float | None,
    ) -> None:
        """`prompt` has been through `tokeniser`, and `checkpoint` has its tags."""
        self.endpoint = endpoint
        self.prompt = prompt
        self.tokeniser = tokeniser
        self.checkpoint = checkpoint
        self.deadline = inf if deadline is None else deadline
        self.dialect = _dialects.get(endpoint, Dialect())
        self.complaint: str | None = None
        self.meter = Meter(endpoint, self.deadline)

    @property
    def usage(self) -> Usage:
        return self.meter.usage

    def answer(self, parse: Callable[[str], T], retries: int) -> Answer[T]:
        failures = count()
        while True:
            try:
                value = self._attempt(parse)
            except Fault as fault:
                self._recover(fault, next(failures), retries)
            except BudgetSpent as spent:
                raise BudgetSpent(str(spent), usage=self.usage) from None
            else:
                name, model = self.endpoint.name, self.endpoint.model
                return Answer(value=value, endpoint=name, model=model, usage=self.usage)

    def _attempt(self, parse: Callable[[str], T]) -> T:
        reply = self._complete().text(self.endpoint, sent=self._sent)
        try:
            return parse(self.tokeniser.restore(hide_cards(reply)))
        except UnusableReply as unusable:
            # The reason goes out with the next request, and may quote the reply.
            self.checkpoint = self.checkpoint.tagged(tags_in(unusable.reason))
            reason = self.tokeniser.hide(unusable.reason)[:300].rstrip(".") + "."
            message = f"The model's reply could not be used: {reason}"
            raise Fault(message, passing=True, complaint=reason) from None

    def _complete(self) -> Completion:
        key = api_key(self.endpoint.api_key_env)
        while True:  # each turn drops a parameter, so it ends
            request = self.dialect.request(self.endpoint, self.prompt, self.complaint)
            response = self.meter.send(request, key, self.checkpoint)
            if isinstance(response, Completion):
                _dialects[self.endpoint] = self.dialect
                return response
            rejection = Rejection.read(response, key=key)
            plainer = rejection.may_name_a_parameter and self.dialect.without(rejection.text)
            if not plainer:
                fault = rejection.fault(private=f"{key or ''} {self._sent}")
                fault.down = rejection.would_refuse_any_prompt
                raise fault
            self.dialect = plainer

    def _recover(self, fault: Fault, failures: int, retries: int) -> None:
        """Get ready for another attempt, or give up."""
        backoff = 0 if fault.complaint else FIRST_BACKOFF * 2**failures * random.uniform(1, 1.5)
        wait = min(backoff, LONGEST_SLEEP) if fault.wait is None else fault.wait
        cannot_wait = wait > LONGEST_SLEEP or monotonic() + wait >= self.deadline
        if cannot_wait or not fault.passing or failures >= retries:
            raise ModelFailed(
                hide_cards(str(fault)),
                usage=self.usage,
                retry_after=fault.wait if cannot_wait and fault.passing else None,
                too_long=fault.too_long,
                down=fault.down,
            ) from None
        self.complaint = fault.complaint or self.complaint
        sleep(wait)

    @property
    def _sent(self) -> str:
        return f"{self.prompt.system}\n{self.prompt.user}"


def api_key(setting_name: str | None) -> str | None:
    if setting_name is None:
        return None
    key = setting(setting_name)
    if key is None:
        raise Fault(f"The model's key is missing. Set {setting_name}.")
    if not (key.isascii() and key.isprintable()):
        raise Fault(f"{setting_name} holds characters that no key has. Copy it again.")
    return key
