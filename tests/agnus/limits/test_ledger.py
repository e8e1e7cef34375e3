from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier
from uuid import uuid4

import pytest
from django.db import DatabaseError, connection

from agnus.config import Budgets, OperatorConfig
from agnus.gateway import BudgetSpent, Gateway, Usage
from agnus.gateway.budgets import Limits
from agnus.limits.ledger import DatabaseLedger
from agnus.models import AuditEvent, ModelCall, Spending
from agnus.repositories.connect import create_repository
from tests.agnus.gateway.fleet import HEALTH_RECORD, ask
from tests.support.model import review

HUNDRED = Usage(input_tokens=100, cost=1)
MONTHLY = Budgets(per_repository_month={"tokens": 100})


def reserved(ledger, budgets, seconds=60):
    try:
        return ledger.reserve(HUNDRED, Limits(budgets=budgets), seconds=seconds)
    except BudgetSpent:
        return None


@pytest.fixture
def gateway(model, repository):
    endpoint = {"name": "main", "base_url": model.url, "model": "m", "region": "eu", "baa": True}
    config = OperatorConfig(endpoints=[endpoint], compliance={"hipaa": {"baa_required": True}})
    return Gateway(config, ledger=DatabaseLedger(repository, uuid4()))


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_cannot_overspend_and_keep_no_connection(repository):
    budgets, start = Budgets(per_repository_month={"cost": 3}), Barrier(16)

    def race(_):
        start.wait()
        won = reserved(DatabaseLedger(repository, uuid4()), budgets)
        assert connection.connection is None
        return bool(won)

    with ThreadPoolExecutor(16) as pool:
        for _ in range(5):
            Spending.objects.all().delete()
            assert sum(pool.map(race, range(16))) == 3


def test_a_review_that_is_retried_keeps_what_it_spent(repository):
    budgets, review_id = Budgets(per_review={"tokens": 150}), uuid4()
    first = DatabaseLedger(repository, review_id)
    first.settle(reserved(first, budgets), HUNDRED)
    assert not reserved(DatabaseLedger(repository, review_id), budgets)
    assert reserved(DatabaseLedger(repository, uuid4()), budgets)


def test_a_killed_workers_reservation_expires(repository):
    assert reserved(DatabaseLedger(repository), MONTHLY, seconds=0)
    assert reserved(DatabaseLedger(repository), MONTHLY)
    assert not reserved(DatabaseLedger(repository), MONTHLY)


def test_each_repository_and_month_has_its_own_budget(repository):
    ledger = DatabaseLedger(repository)
    ledger.settle(reserved(ledger, MONTHLY), HUNDRED)
    with pytest.raises(BudgetSpent, match=r"budgets\.per_repository_month\.tokens is 100"):
        ledger.reserve(HUNDRED, Limits(budgets=MONTHLY), seconds=60)
    assert reserved(DatabaseLedger(create_repository("team/other")[0]), MONTHLY)
    Spending.objects.update(created_at=datetime.now(UTC).replace(day=1) - timedelta(days=1))
    assert reserved(ledger, MONTHLY)


def test_an_endpoint_is_dead_for_all_workers_until_its_time_is_up(repository):
    DatabaseLedger(repository).mark_dead("main", seconds=60)
    assert DatabaseLedger(None).dead() == {"main"}
    DatabaseLedger(repository).mark_dead("main", seconds=0)
    assert DatabaseLedger(None).dead() == set()


def test_a_call_is_kept_tokenised_and_audited_without_content(gateway, model):
    model.script(review(summary="Write to maintainer@example.org."))
    answer = ask(gateway, f"{HEALTH_RECORD}  # author@example.org\0")
    call, event = ModelCall.objects.get(), AuditEvent.objects.get(kind="model_request")
    assert HEALTH_RECORD in call.prompt
    assert "Write to [email:" in call.completion
    assert "@" not in call.prompt + call.completion
    assert call.input_tokens + call.output_tokens == answer.usage.tokens
    assert Spending.objects.get().tokens == answer.usage.tokens
    told = [event.details[key] for key in ("purpose", "endpoint", "region", "tags", "policy")]
    assert told == ["review", "main", "eu", ["phi"], ["hipaa.baa_required"]]
    assert "medical" not in str(event.details)


def test_what_cannot_be_recorded_is_not_sent(gateway, model):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE agnus_auditevent RENAME TO out_of_reach")
    with pytest.raises(DatabaseError):
        ask(gateway)
    assert model.requests == []


@pytest.mark.parametrize(("key", "others"), [("organisation", True), ("installation", False)])
def test_a_wider_budget_counts_what_is_spent_and_held_in_each_repository(db, key, others):
    budgets = Budgets(**{f"per_{key}_month": {"tokens": 250}})
    one, two, three = (DatabaseLedger(create_repository(n)[0]) for n in ("a/1", "a/2", "b/3"))
    one.settle(reserved(one, budgets), HUNDRED)
    assert reserved(two, budgets)
    assert (bool(reserved(one, budgets)), bool(reserved(three, budgets))) == (False, others)
