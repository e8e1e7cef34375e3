"""One request to a model: reserved, recorded, sent and settled."""

import time

from agnus.config import Endpoint
from agnus.gateway.apis import read_completion, request_body
from agnus.gateway.budgets import at_most, priced, tokens_in
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.completions import Completion
from agnus.gateway.conversation import Conversation
from agnus.gateway.dialect import Dialect
from agnus.gateway.rejections import unwrapped
from agnus.gateway.values import Fault, Response, TimedOut, Usage
from agnus.redaction import Tokeniser

_USUAL_SECONDS = 30  # of a request, until a slower one has been seen


class Meter:
    """Adds up the requests of one exchange."""

    def __init__(self, endpoint: Endpoint, deadline: float) -> None:
        self._endpoint = endpoint
        self._slowest: float = _USUAL_SECONDS
        self.deadline = deadline
        self.usage = Usage()

    @property
    def has_time_for_two(self) -> bool:
        """The answer takes longer to write than a tool call, so it counts double."""
        return time.monotonic() + 3 * self._slowest < self.deadline

    @staticmethod
    def tokens_of(said: Conversation) -> int:
        return tokens_in(said.text) + tokens_in(said.definitions) + said.thinking

    def affords(self, checkpoint: Checkpoint, *, calls: int, read: int) -> bool:
        """Whether that many requests fit the limits, if two of them get a reply of full length."""
        most = at_most(self._endpoint, calls=calls, read=read, replies=2)
        return checkpoint.ledger.affords(most, checkpoint.limits)

    def send(
        self, said: Conversation, dialect: Dialect, key: str | None, checkpoint: Checkpoint
    ) -> Completion | Response:
        """The response itself, if it is not a 200."""
        # First, or the wait for a slot would outlast the budget's reservation.
        with checkpoint.slot(self._endpoint, deadline=self.deadline):
            return self._send(said, dialect, key, checkpoint)

    def _send(
        self, said: Conversation, dialect: Dialect, key: str | None, checkpoint: Checkpoint
    ) -> Completion | Response:
        from agnus.gateway.transport import post  # `openai` is slow to import

        endpoint, read = self._endpoint, self.tokens_of(said)
        reservation = checkpoint.reserve(
            at_most(endpoint, calls=1, read=read, replies=1),
            seconds=endpoint.timeout,
            deadline=min(self.deadline, time.monotonic() + endpoint.timeout),
        )
        record, used, reply, start = None, Usage(), "", time.monotonic()
        try:
            seconds = min(endpoint.timeout, self.deadline - start)
            if seconds <= 0:
                raise Fault("Time ran out before the model could be asked.")
            record = checkpoint.admit(endpoint, said.text, news=said.news)
            self.usage += Usage(calls=1)
            body = request_body(endpoint, dialect, said)
            response = post(endpoint.base_url, key, body, seconds=seconds, route=dialect.api)
            if (response := unwrapped(response)).status != 200:
                return response
            completion = read_completion(dialect, response.body)
            reply, reported = completion.written, completion.spent(endpoint)
            self.usage += reported
            # An endpoint that reports nothing must not be free.
            guessed = priced(endpoint, read=read, written=tokens_in(reply))
            used = reported if reported.tokens else guessed
            return completion
        except TimedOut as late:
            used = priced(endpoint, read=read, written=0)  # it may well be billed
            late.down = seconds == endpoint.timeout  # else our deadline cut it short
            raise
        finally:
            self._slowest = max(self._slowest, time.monotonic() - start)
            checkpoint.ledger.settle(reservation, used)
            if record is not None:
                checkpoint.ledger.record_reply(record, used, Tokeniser().hide(reply))
