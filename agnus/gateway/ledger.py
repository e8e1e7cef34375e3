"""What the gateway remembers between requests, and its form for a review with no database."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Literal, Protocol

from agnus.config import Budgets
from agnus.gateway.spending import Balance, require_room
from agnus.gateway.values import Usage
from agnus.vocabulary import DataTag


@dataclass(frozen=True, kw_only=True)
class Call:
    """A request that is about to be sent."""

    kind: Literal["chat", "embeddings"]
    purpose: str
    endpoint: str
    model: str
    region: str | None
    tags: frozenset[DataTag]
    policy: tuple[str, ...]  # the restrictions that it had to satisfy
    text: str  # tokenised


class Ledger(Protocol):
    """One for each review. It is called from many threads."""

    def reserve(self, estimate: Usage, budgets: Budgets, *, seconds: float) -> int:
        """Hold the estimate for at most that long, or raise BudgetSpent."""

    def settle(self, reservation: int, used: Usage) -> None: ...

    def slot(
        self, endpoint: str, *, limit: int, seconds: float | None
    ) -> AbstractContextManager[bool]:
        """Be one of at most `limit` requests. Gives False if it took too long to get a place."""

    def mark_dead(self, identity: str, *, seconds: float) -> None: ...

    def dead(self) -> frozenset[str]: ...

    def record(self, call: Call) -> int | None:
        """If this raises, nothing is sent. The number is for `record_reply`."""

    def record_reply(self, record: int, used: Usage, completion: str) -> None: ...


_slots: dict[tuple[str, int], threading.Semaphore] = {}  # for all of this process's reviews


class MemoryLedger:
    """Knows only its own review, and keeps no record of calls."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = count()
        self._spent = Usage()
        self._held: dict[int, Usage] = {}
        self._dead_until: dict[str, float] = {}

    def reserve(self, estimate: Usage, budgets: Budgets, *, seconds: float) -> int:
        with self._lock:
            balance = Balance(spent=self._spent, held=sum(self._held.values(), Usage()))
            require_room(estimate, budgets, review=balance, month=balance)
            self._held[reservation := next(self._numbers)] = estimate
            return reservation

    def settle(self, reservation: int, used: Usage) -> None:
        with self._lock:
            del self._held[reservation]
            self._spent += used

    @contextmanager
    def slot(self, endpoint: str, *, limit: int, seconds: float | None) -> Iterator[bool]:
        slots = _slots.setdefault((endpoint, limit), threading.Semaphore(limit))
        granted = slots.acquire(timeout=seconds)
        try:
            yield granted
        finally:
            if granted:
                slots.release()

    def mark_dead(self, identity: str, *, seconds: float) -> None:
        with self._lock:
            self._dead_until[identity] = time.monotonic() + seconds

    def dead(self) -> frozenset[str]:
        with self._lock:
            now = time.monotonic()
            return frozenset(each for each, until in self._dead_until.items() if until > now)

    def record(self, call: Call) -> int | None:
        return None

    def record_reply(self, record: int, used: Usage, completion: str) -> None:
        pass
