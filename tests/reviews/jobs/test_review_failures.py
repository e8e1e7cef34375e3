import secrets
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from agnus.jobs import retry_failed
from agnus.models import Job
from tests.agnus.jobs.steps import lose_lease
from tests.support.model import HANG, error
from tests.support.pull import app, finding


@pytest.mark.parametrize(
    "answer", [HANG, "Sure!\n```json\n{summary: oops\n```"], ids=["hung", "bad"]
)
def test_a_failing_model_is_never_green(service, github, model, monkeypatch, answer):
    monkeypatch.setattr("agnus.gateway.exchange.FIRST_BACKOFF", 0)
    model.respond = lambda _: answer
    with monkeypatch.context() as patch:
        patch.setenv("AGNUS_MODEL_TIMEOUT", "0.1" if answer is HANG else "60")
        pull = service.open_pull()
        service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["incomplete"], "error")
    assert "incomplete" in pull.summary

    model.reply()
    pull.comment(github.author, "/agnus review")
    service.work()
    assert pull.state() == "success"
    assert "incomplete" not in pull.summary


@pytest.mark.parametrize(
    "limit",
    [
        lambda service: service.github.faults.secondary_limit("POST", "/reviews", retry_after=600),
        lambda service: service.github.faults.primary_limit(600),
        lambda service: service.model.script(error(429, retry_after=600)),
    ],
    ids=["secondary", "primary", "model"],
)
def test_a_rate_limit_is_waited_out(service, github, model, limit):
    model.reply([finding()])
    pull, started = service.open_pull(), timezone.now()
    limit(service)
    service.work()
    job = Job.objects.get(name="review")
    assert (job.state, job.failures) == ("queued", 0)
    assert job.run_after >= started + timedelta(seconds=599)

    github.faults.limited_until = 0
    service.work(skip_waits=True)
    assert (len(pull.inline), pull.state()) == (1, "failure")


@pytest.mark.parametrize("status", [403, 500])
def test_a_job_that_fails_for_good_replaces_the_pending_status(service, github, model, status):
    model.reply([finding()])
    pull = service.open_pull()
    with service.while_the_model_answers():
        fault = github.faults.fail("GET", r"/pulls/\d+$", status=status, times=99)
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["failed"], "error")

    fault.times = 0
    assert retry_failed(Job.objects.all()) == 1
    service.work()
    assert (service.outcomes, pull.state()) == (["fail"], "failure")
    assert len(pull.inline) == len(pull.summaries) == len(model.requests) == 1


def whole_database():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        return str([cursor.execute(f'SELECT * FROM "{name}"').fetchall() for name in tables])


def test_a_secret_goes_nowhere(service, github, model, caplog):
    value = secrets.token_urlsafe(99).replace("-", "").replace("_", "")[:36]
    token = "ghp_" + value
    model.reply([finding(description=f"{token} is sent.", replacement=token)], summary=token)
    github.faults.fail("POST", "/reviews", message=f"Cannot store {token}")
    files = {"app.py": app(line_2="line_1 / 0", line_30=repr(token))}
    pull = service.open_pull(files, title=f"Use {token}", body=token)
    pull.comment(github.author, f"/agnus review {token}")
    service.work(skip_waits=True)
    assert ("app.py", 30) in pull.places
    assert "Cannot store" in caplog.text
    sent = str([request.body for request in github.requests])
    places = {"model": model.prompts, "forge": sent, "log": caplog.text, "db": whole_database()}
    assert [name for name, text in places.items() if value in str(text)] == []


def test_a_worker_that_wakes_without_its_lease_writes_nothing(service, github):
    pull, fault = service.open_pull(), github.faults.hang("GET", "/pulls/")
    with service.working_until(lambda: fault.reached.wait(60), fault.released.set):
        lose_lease(Job.objects.get())
        service.work()
    assert (service.outcomes, pull.state()) == (["pass"], "success")
