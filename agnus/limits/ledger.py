"""The gateway's ledger in PostgreSQL, so that budgets, slots and dead endpoints are shared."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Now

from agnus import audit
from agnus.diffs.text import storable
from agnus.gateway import Call, Usage
from agnus.gateway.budgets import Balance, Limits, has_room, require_room
from agnus.jobs.lease import briefly_connected
from agnus.limits.slots import line_for
from agnus.locks import lock
from agnus.models import DeadEndpoint, KeptReply, ModelCall, Repository, Spending
from agnus.redaction.secrets import mask_secrets

_ADD = """
    INSERT INTO agnus_monthtotal AS old (organisation_number, month, tokens, cost)
    VALUES (%s, %s, %s, %s) ON CONFLICT (month, organisation_number)
    DO UPDATE SET tokens = old.tokens + excluded.tokens, cost = old.cost + excluded.cost
"""
# Of one organisation, or of all. One statement, for the same reason as in `_balance`.
_MONTH = """
    SELECT coalesce(sum(tokens), 0), coalesce(sum(cost), 0) FROM agnus_monthtotal
        WHERE month = %(month)s AND (%(all)s OR organisation_number = %(organisation)s)
    UNION ALL
    SELECT coalesce(sum(tokens), 0), coalesce(sum(cost), 0) FROM agnus_spending
        LEFT JOIN agnus_repository r ON r.id = repository_id
        WHERE expires_at > now() AND (%(all)s OR r.organisation_id = %(organisation)s)
"""


@contextmanager
def _briefly() -> Iterator[None]:
    with briefly_connected(), transaction.atomic():
        yield


class DatabaseLedger:
    def __init__(self, repository: Repository | None, review_id: UUID | str | None = None) -> None:
        self._repository = repository
        self._review_id = UUID(str(review_id)) if review_id else None
        self._account = self._review_id or uuid4()  # other work has a review's budget
        self._organisation = repository.organisation_id if repository else 0

    @_briefly()
    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        if limits != Limits():
            self._take_turns(limits)
        require_room(estimate, limits, self._balances(limits))
        return Spending.objects.create(
            repository=self._repository,
            review_id=self._account,
            tokens=estimate.tokens,
            cost=estimate.cost,
            expires_at=Now() + timedelta(seconds=seconds),
        ).pk

    @_briefly()
    def affords(self, estimate: Usage, limits: Limits) -> bool:
        return has_room(estimate, limits, self._balances(limits))

    @_briefly()
    def settle(self, reservation: int, used: Usage) -> None:
        held = Spending.objects.filter(pk=reservation)
        held.update(tokens=used.tokens, cost=used.cost, is_priced=used.is_priced, expires_at=None)
        if used.tokens:
            with connection.cursor() as cursor:
                cursor.execute(_ADD, [self._organisation, _this_month(), used.tokens, used.cost])

    def slot(
        self, endpoint: str, *, limit: int, seconds: float | None
    ) -> AbstractContextManager[bool]:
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
            characters=call.characters,
        )
        if call.kind != "chat":
            return None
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
            cached_tokens=used.cached_tokens,
            output_tokens=used.output_tokens,
            cost=used.cost,
            completion=mask_secrets(storable(completion)),  # it may hold one that we never sent
        )

    @_briefly()
    def keep_reply(self, question: str, endpoint: str, turn: int, reply: str) -> None:
        if self._review_id:
            same = {"review_id": self._review_id, "question": question, "endpoint": endpoint}
            KeptReply.objects.filter(**same, turn__gte=turn).delete()
            row = KeptReply(**same, repository=self._repository, turn=turn, body=reply)
            # A stalled worker and its successor may both get here.
            KeptReply.objects.bulk_create([row], ignore_conflicts=True)

    @_briefly()
    def kept_replies(self, question: str) -> Mapping[str, Sequence[str]]:
        kept: dict[str, list[str]] = {}
        rows = KeptReply.objects.filter(review_id=self._account, question=question)
        for row in rows.order_by("turn"):
            if row.turn == len(kept.get(row.endpoint, ())):
                kept.setdefault(row.endpoint, []).append(row.body)
        return kept

    def _balances(self, limits: Limits) -> dict[str, Balance]:
        """A review's is over all attempts at it."""
        budgets, found = limits.budgets, {}
        if limits.calls or budgets.per_review.limited:
            found["per_review"] = _balance(Spending.objects.filter(review_id=self._account))
        if budgets.per_repository_month.limited:
            ours = Spending.objects.filter(repository=self._repository)
            found["per_repository_month"] = _balance(ours.filter(created_at__gte=_this_month()))
        if budgets.per_organisation_month.limited:
            found["per_organisation_month"] = self._month(of_all=False)
        if budgets.per_installation_month.limited:
            found["per_installation_month"] = self._month(of_all=True)
        return found

    def _month(self, *, of_all: bool) -> Balance:
        given: dict[str, Any] = {
            "month": _this_month(),
            "all": of_all,
            "organisation": self._organisation,
        }
        with connection.cursor() as cursor:
            cursor.execute(_MONTH, given)
            spent, held = (Usage(input_tokens=int(n), cost=cost) for n, cost in cursor.fetchall())
        return Balance(spent=spent, held=held)

    def _take_turns(self, limits: Limits) -> None:
        """Until commit. Two workers would otherwise both find room for the last request."""
        budgets, repository = limits.budgets, self._repository.pk if self._repository else None
        widest_first = {
            "the installation": budgets.per_installation_month,
            f"organisation {self._organisation}": budgets.per_organisation_month,
            str(repository): budgets.per_repository_month,
        }
        shared = (name for name, budget in widest_first.items() if budget.limited)
        lock(f"budget of {next(shared, self._account)}")


def _this_month() -> datetime:
    return datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _balance(rows: QuerySet[Spending]) -> Balance:
    settled, held = Q(expires_at=None), Q(expires_at__gt=Now())
    # One statement, so that a request that settles meanwhile is counted exactly once.
    sums = rows.aggregate(
        calls=Count("pk"),
        spent_tokens=Sum("tokens", filter=settled, default=0),
        spent_cost=Sum("cost", filter=settled, default=0),
        held_tokens=Sum("tokens", filter=held, default=0),
        held_cost=Sum("cost", filter=held, default=0),
    )
    return Balance(
        spent=Usage(
            calls=sums["calls"], input_tokens=sums["spent_tokens"], cost=sums["spent_cost"]
        ),
        held=Usage(input_tokens=sums["held_tokens"], cost=sums["held_cost"]),
    )
