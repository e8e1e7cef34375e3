"""The gateway's ledger in PostgreSQL, so that budgets, slots and dead endpoints are shared."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Now

from agnus import audit
from agnus.compliance import hide_cards
from agnus.config import Budgets
from agnus.diffs.text import storable
from agnus.gateway import Call, Usage
from agnus.gateway.spending import Balance, require_room
from agnus.jobs.lease import briefly_connected
from agnus.jobs.ramp import RAMP
from agnus.limits.slots import line_for
from agnus.models import DeadEndpoint, ModelCall, Repository, Spending


@contextmanager
def _briefly() -> Iterator[None]:
    with briefly_connected(), transaction.atomic():
        yield


class DatabaseLedger:
    def __init__(
        self,
        repository: Repository | None,
        review_id: UUID | str | None = None,
        *,
        mask: Callable[[str], str] = hide_cards,
    ) -> None:
        self._mask = mask
        self._repository = repository
        self._review_id = UUID(str(review_id)) if review_id else None
        self._account = self._review_id or uuid4()  # other work has a review's budget

    @_briefly()
    def reserve(self, estimate: Usage, budgets: Budgets, *, seconds: float) -> int:
        review = month = Balance()
        if budgets.per_review.limited or budgets.per_repository_month.limited:
            self._take_turns()
        if budgets.per_review.limited:
            review = _balance(Spending.objects.filter(review_id=self._account))
        if budgets.per_repository_month.limited:
            first = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
            ours = Spending.objects.filter(repository=self._repository)
            month = _balance(ours.filter(created_at__gte=first))
        require_room(estimate, budgets, review=review, month=month)
        return Spending.objects.create(
            repository=self._repository,
            review_id=self._account,
            tokens=estimate.tokens,
            cost=estimate.cost,
            expires_at=Now() + timedelta(seconds=seconds),
        ).pk

    @_briefly()
    def settle(self, reservation: int, used: Usage) -> None:
        held = Spending.objects.filter(pk=reservation)
        held.update(tokens=used.tokens, cost=used.cost, expires_at=None)

    def slot(
        self, endpoint: str, *, limit: int, seconds: float | None
    ) -> AbstractContextManager[bool]:
        RAMP.leave()
        lane = str(self._repository.pk) if self._repository else ""
        return line_for(endpoint).slot(lane, limit=limit, seconds=seconds)

    @_briefly()
    def mark_dead(self, identity: str, *, seconds: float) -> None:
        until = Now() + timedelta(seconds=seconds)
        DeadEndpoint.objects.update_or_create(identity=identity, defaults={"until": until})

    @_briefly()
    def dead(self) -> frozenset[str]:
        return frozenset(DeadEndpoint.objects.filter(until__gt=Now()).values_list("pk", flat=True))

    @_briefly()
    def record(self, call: Call) -> int | None:
        audit.record(
            "model_request" if call.kind == "chat" else "embedding_request",
            actor="gateway",
            repository=self._repository,
            review=str(self._review_id or ""),
            purpose=call.purpose,
            endpoint=call.endpoint,
            model=call.model,
            region=call.region,
            tags=sorted(call.tags),
            policy=list(call.policy),
            characters=len(call.text),
        )
        if call.kind != "chat":
            return None
        RAMP.leave()
        return ModelCall.objects.create(
            repository=self._repository,
            review_id=self._review_id,
            endpoint=call.endpoint,
            model=call.model,
            purpose=call.purpose,
            prompt=storable(call.text),
        ).pk

    @_briefly()
    def record_reply(self, record: int, used: Usage, completion: str) -> None:
        ModelCall.objects.filter(pk=record).update(
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            cost=used.cost,
            completion=self._mask(storable(completion)),
        )

    def _take_turns(self) -> None:
        """Until commit. Two workers would otherwise both find room for the last request."""
        name = f"budget of {self._repository.pk if self._repository else None}"
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def _balance(rows: QuerySet[Spending]) -> Balance:
    settled, held = Q(expires_at=None), Q(expires_at__gt=Now())
    # One statement, so that a request that settles meanwhile is counted exactly once.
    sums = rows.aggregate(
        spent_tokens=Sum("tokens", filter=settled, default=0),
        spent_cost=Sum("cost", filter=settled, default=0),
        held_tokens=Sum("tokens", filter=held, default=0),
        held_cost=Sum("cost", filter=held, default=0),
    )
    return Balance(
        spent=Usage(input_tokens=sums["spent_tokens"], cost=sums["spent_cost"]),
        held=Usage(input_tokens=sums["held_tokens"], cost=sums["held_cost"]),
    )
