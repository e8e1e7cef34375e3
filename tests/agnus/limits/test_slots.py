import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.db.models.functions import Now

from agnus.config import EmbeddingSettings, OperatorConfig, load_operator_config
from agnus.errors import BadInput
from agnus.gateway import EmbeddingFailed, Gateway, MemoryLedger, ModelFailed, Prompt
from agnus.limits import ledger, slots
from agnus.limits.ledger import DatabaseLedger
from agnus.limits.slots import Line
from agnus.models import EndpointSlot
from tests.support.model import error, review
from tests.support.waiting import wait_until

PROMPT = Prompt(system="", user="Review.", schema={"title": "shape"}, schema_name="r")

shared = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def each_request_as_a_process_of_its_own(monkeypatch):
    monkeypatch.setattr(ledger, "line_for", Line)
    monkeypatch.setattr(slots, "POLL_SECONDS", 0.02)


def gateway(model, kept_in, limit):
    endpoint = {"name": "main", "base_url": model.url, "model": "m", "max_concurrent": limit}
    return Gateway(OperatorConfig(endpoints=[endpoint]), ledger=kept_in)


def foreign_slot(endpoint="main", seconds=600):
    ends = Now() + timedelta(seconds=seconds)
    EndpointSlot.objects.create(
        ticket=uuid4(), endpoint=endpoint, process=uuid4(), held=True, expires_at=ends
    )


@shared
@pytest.mark.parametrize("new_ledger", [MemoryLedger, lambda: DatabaseLedger(None)])
def test_the_endpoint_sees_its_limit_and_never_more(model, new_ledger):
    inside, seen, pair = set(), [], threading.Barrier(2)

    def respond(_):
        inside.add(threading.get_ident())
        pair.wait(60)
        time.sleep(0.05)
        seen.append(len(inside))
        inside.remove(threading.get_ident())
        return review()

    model.respond = respond
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: gateway(model, new_ledger(), 2).ask(PROMPT, str), range(8)))
    assert (len(seen), max(seen)) == (8, 2)
    assert not EndpointSlot.objects.exists()


@shared
def test_a_lone_request_passes_a_burst_and_nobody_waits_with_a_connection():
    served = []

    def request(lane):
        with Line("main").slot(lane, limit=1, seconds=60):
            served.append((lane, connection.connection))

    with ThreadPoolExecutor(9) as pool, Line("main").slot("burst", limit=1, seconds=60):
        for lanes, waiting in ((["burst"] * 8, 8), (["lone"], 9)):
            pool.map(request, lanes)
            wait_until(lambda n=waiting: EndpointSlot.objects.filter(held=False).count() == n, "")
    assert len(served) == 9
    assert served.index(("lone", None)) <= 2


@shared
def test_a_killed_workers_slot_runs_out(model):
    foreign_slot(seconds=0.2)
    gateway(model, DatabaseLedger(None), 1).ask(PROMPT, str)
    assert not EndpointSlot.objects.exists()


@shared
def test_a_living_workers_slot_is_renewed_and_comes_back_if_lost(settings):
    settings.JOB_LEASE_SECONDS = 0.3
    with Line("main").slot("", limit=1, seconds=60):
        first = EndpointSlot.objects.get().expires_at
        wait_until(EndpointSlot.objects.filter(expires_at__gt=first).exists, "a renewal")
        EndpointSlot.objects.all().delete()
        foreign_slot()
        wait_until(lambda: EndpointSlot.objects.filter(held=True).count() == 2, "its return")


@shared
def test_the_deadline_ends_the_wait_and_asks_for_a_retry(model):
    foreign_slot()
    with pytest.raises(ModelFailed, match="max_concurrent is 1") as failed:
        gateway(model, DatabaseLedger(None), 1).ask(PROMPT, str, deadline=time.monotonic() + 0.1)
    assert (failed.value.retry_after, failed.value.down, model.requests) == (30, False, [])
    assert EndpointSlot.objects.count() == 1


@shared
def test_embeddings_have_slots_too(model):
    foreign_slot("embeddings")
    remote = EmbeddingSettings(base_url=model.url, model="m", max_concurrent=1, timeout=0.1)
    embedder = Gateway(OperatorConfig(embeddings=remote), ledger=DatabaseLedger(None)).embedder
    with pytest.raises(EmbeddingFailed, match="max_concurrent is 1"):
        embedder.embed(["text"])


def test_a_failed_request_gives_its_slot_back(model):
    model.script(error(400))
    with pytest.raises(ModelFailed):
        gateway(model, MemoryLedger(), 1).ask(PROMPT, str)
    assert gateway(model, MemoryLedger(), 1).ask(PROMPT, str, deadline=time.monotonic() + 30)


def test_an_unlimited_endpoint_asks_for_no_slot(model, monkeypatch):
    monkeypatch.delattr(MemoryLedger, "slot")
    assert gateway(model, MemoryLedger(), None).ask(PROMPT, str)


def test_the_environments_endpoint_takes_a_limit(model, monkeypatch):
    for name, value in (model.env | {"AGNUS_MODEL_CONCURRENCY": "4"}).items():
        monkeypatch.setenv(name, value)
    assert load_operator_config().endpoints[0].max_concurrent == 4
    monkeypatch.setenv("AGNUS_MODEL_CONCURRENCY", "0")
    with pytest.raises(BadInput, match="AGNUS_MODEL_CONCURRENCY"):
        load_operator_config()
