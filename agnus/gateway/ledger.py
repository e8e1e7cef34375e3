"""What the gateway remembers between requests, and its form for a review with no database."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, Protocol

from agnus.gateway.budgets import ACCOUNTS, Balance, Limits, has_room, require_room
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
    characters: int
    text: str  # tokenised; of a later turn, only what it adds


class Ledger(Protocol):
    """One for each review. It is called from many threads."""

    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        """Hold the estimate for at most that long, or raise BudgetSpent."""

    def affords(self, estimate: Usage, limits: Limits) -> bool:
        """Whether there is room for it beside what has been spent. Nothing is held."""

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

    def keep_reply(self, question: str, endpoint: str, turn: int, reply: str) -> None:
        """For a retry of this review. It replaces any reply to this turn or a later one."""

    def kept_replies(self, question: str) -> Mapping[str, Sequence[str]]:
        """By endpoint, turn by turn."""


_slots: dict[tuple[str, int], threading.Semaphore] = {}  # for all of this process's reviews


class MemoryLedger:
    """Knows only its own review, and keeps no record of calls."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = count()
        self._spent = Usage()
        self._held: dict[int, Usage] = {}
        self._dead_until: dict[str, float] = {}

    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        with self._lock:
            require_room(estimate, limits, self._balances)
            self._held[reservation := next(self._numbers)] = estimate
            return reservation

    def affords(self, estimate: Usage, limits: Limits) -> bool:
        with self._lock:
            return has_room(estimate, limits, self._balances)

    @property
    def _balances(self) -> dict[str, Balance]:
        own = Balance(spent=self._spent, held=sum(self._held.values(), Usage()))
        return dict.fromkeys(ACCOUNTS, own)

    def settle(self, reservation: int, used: Usage) -> None:
        with self._lock:
            del self._held[reservation]
            self._spent += replace(used, calls=1)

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

    def keep_reply(self, question: str, endpoint: str, turn: int, reply: str) -> None:
        pass

    def kept_replies(self, question: str) -> Mapping[str, Sequence[str]]:
        return {}
