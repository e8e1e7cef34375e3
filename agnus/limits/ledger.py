"""The gateway's ledger in PostgreSQL, so that budgets, slots and dead endpoints are shared."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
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


@contextmanager
def _briefly() -> Iterator[None]:
    with briefly_connected(), transaction.atomic():
        yield


class DatabaseLedger:
    def __init__(self, repository: Repository | None, review_id: UUID | str | None = None) -> None:
        self._repository = repository
        self._review_id = UUID(str(review_id)) if review_id else None
        self._account = self._review_id or uuid4()  # other work has a review's budget

    @_briefly()
    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        if limits != Limits():
            self._take_turns(limits)
        review, month = self._balances(limits)
        require_room(estimate, limits, review=review, month=month)
        return Spending.objects.create(
            repository=self._repository,
            review_id=self._account,
            tokens=estimate.tokens,
            cost=estimate.cost,
            expires_at=Now() + timedelta(seconds=seconds),
        ).pk

    @_briefly()
    def affords(self, estimate: Usage, limits: Limits) -> bool:
        review, month = self._balances(limits)
        return has_room(estimate, limits, review=review, month=month)

    @_briefly()
    def settle(self, reservation: int, used: Usage) -> None:
        held = Spending.objects.filter(pk=reservation)
        held.update(tokens=used.tokens, cost=used.cost, expires_at=None)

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

    def _balances(self, limits: Limits) -> tuple[Balance, Balance]:
        """This review's, over all attempts at it, and its repository's for the month."""
        review = month = Balance()
        if limits.calls or limits.budgets.per_review.limited:
            review = _balance(Spending.objects.filter(review_id=self._account))
        if limits.budgets.per_repository_month.limited:
            first = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
            ours = Spending.objects.filter(repository=self._repository)
            month = _balance(ours.filter(created_at__gte=first))
        return review, month

    def _take_turns(self, limits: Limits) -> None:
        """Until commit. Two workers would otherwise both find room for the last request."""
        repository = self._repository.pk if self._repository else None
        is_shared = limits.budgets.per_repository_month.limited
        lock(f"budget of {repository if is_shared else self._account}")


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
