"""What every request passes just before it is sent: policy, limits and the record."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf
from typing import Self

from agnus.config import Compliance, EmbeddingSettings, Endpoint
from agnus.gateway.budgets import BudgetHeld, Limits
from agnus.gateway.ledger import Call, Ledger, MemoryLedger
from agnus.gateway.values import Fault, Usage
from agnus.vocabulary import DataTag

_POLL_SECONDS = 0.2
_SETTLING_SECONDS = 30  # a reservation outlives its request's time limit by this much
_BUSY_SECONDS = 30  # before a review that got no slot is tried again


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    compliance: Compliance = field(default_factory=Compliance)
    limits: Limits = field(default_factory=Limits)
    ledger: Ledger = field(default_factory=MemoryLedger)
    tags: frozenset[DataTag] = frozenset()
    purpose: str = "review"
    probing: bool = False  # after an outage, one request is enough to see if it still lasts

    def tagged(self, tags: Iterable[DataTag]) -> Self:
        return replace(self, tags=self.tags.union(map(DataTag, tags)))

    def allows(self, destination: Endpoint | EmbeddingSettings) -> bool:
        return self.compliance.allows(destination, self.tags)

    @property
    def demands(self) -> str:
        return ", and ".join(self.compliance.restrictions(self.tags).values())

    def admit(
        self, destination: Endpoint | EmbeddingSettings, text: str, *, news: str = ""
    ) -> int | None:
        """Put a request on record, if policy allows it."""
        if not self.allows(destination):
            raise Fault(f"Policy forbids this endpoint: {self.demands}.")
        call = Call(
            kind="chat" if isinstance(destination, Endpoint) else "embeddings",
            purpose=self.purpose,
            endpoint=destination.name,
            model=destination.model,
            region=destination.region,
            tags=self.tags,
            policy=tuple(self.compliance.restrictions(self.tags)),
            characters=len(text),
            text=news or text,
        )
        return self.ledger.record(call)

    @contextmanager
    def slot(self, destination: Endpoint | EmbeddingSettings, *, deadline: float) -> Iterator[None]:
        """Waits until the destination has fewer than `max_concurrent` requests open."""
        if (limit := destination.max_concurrent) is None:
            yield
            return
        seconds = None if deadline == inf else max(deadline - time.monotonic(), 0)
        with self.ledger.slot(destination.name, limit=limit, seconds=seconds) as granted:
            if not granted:
                raise Fault(
                    f"Time ran out while the endpoint was busy: its max_concurrent is {limit}.",
                    passing=True,
                    wait=_BUSY_SECONDS,
                )
            yield

    def reserve(self, estimate: Usage, *, seconds: float, deadline: float) -> int:
        """Waits for requests under way, which mostly use far less than they hold."""
        while True:
            try:
                lifetime = seconds + _SETTLING_SECONDS
                return self.ledger.reserve(estimate, self.limits, seconds=lifetime)
            except BudgetHeld:
                if time.monotonic() + _POLL_SECONDS >= deadline:
                    raise
                time.sleep(_POLL_SECONDS)
