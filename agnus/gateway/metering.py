"""One chat request: reserved, recorded, sent and settled."""

import time
from typing import Any

from agnus.compliance import Tokeniser
from agnus.config import Endpoint
from agnus.gateway.checkpoint import Checkpoint
from agnus.gateway.completions import Completion
from agnus.gateway.spending import priced, tokens_in
from agnus.gateway.values import Fault, Response, TimedOut, Usage


class Meter:
    """Adds up the requests of one exchange."""

    def __init__(self, endpoint: Endpoint, deadline: float) -> None:
        self._endpoint = endpoint
        self._deadline = deadline
        self.usage = Usage()

    def send(
        self, request: dict[str, Any], key: str | None, checkpoint: Checkpoint
    ) -> Completion | Response:
        """The response itself, if it is not a 200."""
        # First, or the wait for a slot would outlast the budget's reservation.
        with checkpoint.slot(self._endpoint, deadline=self._deadline):
            return self._send(request, key, checkpoint)

    def _send(
        self, request: dict[str, Any], key: str | None, checkpoint: Checkpoint
    ) -> Completion | Response:
        from agnus.gateway.transport import post  # `openai` is slow to import

        endpoint = self._endpoint
        text = "\n\n".join(message["content"] for message in request["messages"])
        read = tokens_in(text) + tokens_in(str(request.get("response_format", "")))
        reservation = checkpoint.reserve(
            priced(endpoint, read=read, written=endpoint.answer_tokens),
            seconds=endpoint.timeout,
            deadline=min(self._deadline, time.monotonic() + endpoint.timeout),
        )
        record, used, reply = None, Usage(), ""
        try:
            seconds = min(endpoint.timeout, self._deadline - time.monotonic())
            if seconds <= 0:
                raise Fault("Time ran out before the model could be asked.")
            record = checkpoint.admit(endpoint, text)
            self.usage += Usage(calls=1)
            response = post(endpoint.base_url, key, request, seconds=seconds)
            if response.status != 200:
                return response
            completion = Completion.read(response.body)
            reply, reported = completion.content, completion.spent(endpoint)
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
            checkpoint.ledger.settle(reservation, used)
            if record is not None:
                checkpoint.ledger.record_reply(record, used, Tokeniser().hide(reply))
