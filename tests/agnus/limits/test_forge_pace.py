"""Each thread has a database connection of its own, as another worker would."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.db.models import F

from agnus.config import OperatorConfig, read_yaml
from agnus.config.forge_limits import Rates, rates_for
from agnus.errors import BadInput, RateLimited, TryLater
from agnus.forges.github import TRAITS
from agnus.forges.protocol import ForgeRefused, Throttled
from agnus.jobs import LeaseLost
from agnus.jobs.lease import briefly_connected, working_for
from agnus.limits import forge_pace
from agnus.limits.forge_pace import drop_finished_turns, forge_of
from agnus.models import Connection, ForgeTurn, Job, SpentToken
from agnus.repositories.connect import create_repository
from tests.support.pull import finding

pytestmark = pytest.mark.django_db

HOUR = 3600


@pytest.fixture
def limit(github, tmp_path, monkeypatch):
    def limit(**hourly):
        windows = {kind: [{"limit": most, "seconds": HOUR}] for kind, most in hourly.items()}
        path = tmp_path / "agnus.yml"
        path.write_text(json.dumps({"forge_limits": [{"base_url": github.url, **windows}]}))
        monkeypatch.setenv("AGNUS_CONFIG", str(path))

    return limit


@pytest.fixture
def client(github):
    @contextmanager
    def client(job=None, *, account="agnus", **fields):
        job = job or running(**fields)
        ours = Connection(kind="github", base_url=github.url, target="team", account=account)
        ours.token = github.bot.token
        try:
            with working_for(job), forge_of(ours) as forge:
                yield forge
        finally:
            Job.objects.filter(pk=job.pk).update(state="queued")

    return client


def running(queue="reviews", of=None):
    repository = of and create_repository(f"team/{of}")[0]
    fields = {"state": "running", "lease_token": uuid4()}
    return Job.objects.create(queue=queue, repository=repository, **fields)


def read(forge):
    with suppress(ForgeRefused):  # there is no such repository, but the call has been made
        forge.pull("team/project", 1)


def write(forge):
    with suppress(ForgeRefused):
        forge.post_comment("team/project", 1, "Hello")


def until_refused(client, call, **fields):
    with client(**fields) as forge:
        try:
            for _ in range(100):
                call(forge)
        except RateLimited as refusal:
            return refusal
    return None


def let_pass(seconds):
    SpentToken.objects.update(back_at=F("back_at") - timedelta(seconds=seconds))


@pytest.mark.django_db(transaction=True)
def test_racing_workers_make_exactly_the_limit_between_them(client, limit, github):
    limit(writes=30)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(briefly_connected()(lambda _: until_refused(client, write)), range(6)))
    assert len(github.requests) == 30


def test_room_comes_back_only_as_calls_leave_the_window(client, limit, github):
    limit(calls=20)
    with client() as forge:
        for _ in range(8):
            read(forge)
    let_pass(3000)
    assert until_refused(client, read).retry_after == pytest.approx(600, abs=60)
    assert len(github.requests) == 20
    let_pass(700)
    until_refused(client, read)
    assert len(github.requests) == 28


def test_reads_go_on_when_the_writes_are_spent(client, limit, github):
    limit(writes=10)
    with client() as forge:
        for call in [write] * 10 + [read]:
            call(forge)
        with suppress(ForgeRefused):
            forge.recent_threads("team/project")
        with pytest.raises(Throttled):
            write(forge)
    assert [each.path for each in github.requests[11:]] == ["/api/graphql"]


def test_another_account_has_its_own_allowance(client, limit, github):
    limit(calls=10)
    until_refused(client, read), until_refused(client, read, account="other")
    assert len(github.requests) == 20


def test_background_work_leaves_half_to_reviews(client, limit, github):
    limit(calls=20)
    assert type(until_refused(client, read, queue="analysis")) is RateLimited
    assert len(github.requests) == 10
    until_refused(client, read)
    assert len(github.requests) == 20


def test_a_review_starts_only_if_those_under_way_can_finish_too(client, limit, github):
    limit(writes=10)
    with client() as first, client() as second, client() as third:
        read(first), read(second), read(third)
        assert isinstance(until_refused(client, read), Throttled)
    assert len(github.requests) == 3


def test_a_backlog_is_spread_out_keeps_its_order_and_lets_another_repository_by(client, limit):
    limit(writes=30)  # a review every 360 s
    until_refused(client, write)
    Job.objects.update(state="done")

    def turn(job):
        return round((until_refused(client, read, job=job).retry_after - HOUR) / 360)

    burst = [running(of="busy") for _ in range(5)]
    assert [turn(job) for job in burst] == [0, 1, 2, 3, 4]
    assert turn(running(of="quiet")) == 1
    assert [turn(job) for job in burst] == [0, 2, 3, 4, 5]


@pytest.mark.parametrize("limits", [{}, {"calls": 100}])
@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_pauses_the_account_on_every_worker(client, limit, github, limits, status):
    limit(**limits)
    github.faults.fail(status=status, headers={"Retry-After": "600"})
    with client() as forge, pytest.raises(TryLater):
        read(forge)
    forge_pace._paused_until.clear()  # as in another process
    assert until_refused(client, read).retry_after == pytest.approx(600, abs=60)
    with client(account="other") as forge:
        read(forge)
    assert len(github.requests) == 2


@pytest.mark.django_db(transaction=True)
def test_a_short_wait_sleeps_with_no_connection_and_then_checks_the_lease(
    client, limit, github, monkeypatch
):
    def sleep(seconds):
        assert connection.connection is None
        let_pass(seconds)
        if len(github.requests) > 10:
            Job.objects.update(lease_token=uuid4())

    limit(calls=10)
    monkeypatch.setattr(forge_pace, "LONGEST_SLEEP", 2 * HOUR)
    monkeypatch.setattr(forge_pace, "sleep", sleep)
    with pytest.raises(LeaseLost):
        until_refused(client, read)
    assert len(github.requests) > 10


def test_an_unlimited_forge_costs_a_job_one_query(client, django_assert_num_queries):
    with django_assert_num_queries(1 + 2), client() as forge:  # two are the fixture's
        read(forge), write(forge), write(forge)


def test_an_operators_call_is_counted_but_not_held_back(client, limit, github):
    limit(calls=10)
    until_refused(client, read)
    ours = Connection(kind="github", base_url=github.url, account="agnus", token="any")
    with forge_of(ours) as forge:
        read(forge)
    assert len(github.requests) == SpentToken.objects.count() == 11


def test_a_job_leaves_the_line_when_it_ends(client, limit):
    limit(calls=10)
    until_refused(client, read)
    assert drop_finished_turns() == 0
    Job.objects.update(state="done")
    assert drop_finished_turns() == 1


def test_of_two_windows_of_one_length_the_stricter_holds(client, github, monkeypatch):
    windows = [{"limit": most, "seconds": HOUR} for most in (12, 20)]
    monkeypatch.setattr(forge_pace, "rates_for", lambda *_: Rates(calls=windows))
    until_refused(client, read)
    assert len(github.requests) == 12


def test_held_reviews_wait_uncounted_and_ask_the_model_once(service, model, limit):
    model.reply([finding()])
    pulls = [service.open_pull() for _ in range(4)]
    limit(writes=10)
    service.work()
    assert (len(model.requests), service.outcomes[3]) == (3, "queued")
    held = ForgeTurn.objects.get(waiting=True).job
    assert (held.state, held.failures, held.postponements) == ("queued", 0, 0)
    let_pass(2 * HOUR)
    service.work(skip_waits=True)
    assert len(model.requests) == 4
    assert [len(pull.places) for pull in pulls] == [1, 1, 1, 1]


HOSTED_GITHUB = TRAITS.hosted_rates


@pytest.mark.parametrize(
    ("url", "rates"),
    [
        ("https://github.com", HOSTED_GITHUB),
        ("https://team.ghe.com", HOSTED_GITHUB),
        ("https://git.example.com", Rates()),
    ],
)
def test_only_the_hosted_github_is_limited_by_default(url, rates):
    assert forge_pace.default_rates("github", url) == rates


def test_a_written_list_replaces_only_its_own_default():
    text = "forge_limits: [{base_url: 'https://WWW.GitHub.com:443/', calls: []}]"
    written = read_yaml(text, OperatorConfig, name="agnus.yml").forge_limits
    assert rates_for("https://github.com", HOSTED_GITHUB, written) == Rates(
        writes=HOSTED_GITHUB.writes
    )


def test_a_limit_too_small_for_a_review_is_refused():
    text = "forge_limits: [{base_url: 'https://github.com', writes: [{limit: 1, seconds: 1}]}]"
    with pytest.raises(BadInput, match="limit"):
        read_yaml(text, OperatorConfig, name="agnus.yml")
