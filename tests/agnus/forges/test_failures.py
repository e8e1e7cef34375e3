"""Faults become the error that tells a job what to do, after exactly one attempt."""

import socket
import time
from email.utils import formatdate

import pytest

from agnus.errors import RateLimited, TryLater
from agnus.forges import api, open_forge
from agnus.forges.protocol import ForgeRefused
from agnus.forges.values import Credentials, ForgeKind


@pytest.fixture(params=ForgeKind)
def forge(request, github):
    """Faults strike before routing, so the stand-in can play them to either client."""
    return open_forge(
        Credentials(kind=request.param, base_url=github.url, owner="x", token=github.bot.token)
    )


def failure(forge, github, error):
    with pytest.raises(error) as raised:
        forge.post_comment("maintainer/project", 1, "Hello")
    assert len(github.requests) == forge.calls == 1
    return raised.value


@pytest.mark.parametrize("status", [408, 500, 502, 503])
def test_server_error_is_passing_and_quotes_the_forge(forge, github, status):
    github.faults.fail(status=status, message=f"Out of order for {github.bot.token}")
    assert "Out of order for [credential]" in str(failure(forge, github, TryLater))


def test_missing_permission_is_final(forge, github):
    github.faults.fail(status=403, message="Resource not accessible")
    assert "Resource not accessible" in str(failure(forge, github, ForgeRefused))


def test_hang_times_out(github, monkeypatch):
    monkeypatch.setattr(api, "TIMEOUT", 0.2)
    github.faults.hang(times=len(ForgeKind))
    for kind in ForgeKind:
        forge = open_forge(Credentials(kind=kind, base_url=github.url, owner="x", token="any"))
        with pytest.raises(TryLater, match="timed out"):
            forge.account()


def test_dropped_connection_is_not_retried(forge, github):
    github.faults.drop_after_applying()
    assert "did not answer" in str(failure(forge, github, TryLater))


def test_primary_limit_waits_for_the_reset(forge, github):
    github.faults.primary_limit(1800)
    assert failure(forge, github, RateLimited).retry_after == pytest.approx(1800, abs=60)


@pytest.mark.parametrize(
    ("header", "wait"), [(None, 60), (7, 7), ("soon", 60), ("-5", 60), ("9" * 400, 7200)]
)
def test_secondary_limit_obeys_retry_after(forge, github, header, wait):
    github.faults.secondary_limit(retry_after=header)
    assert failure(forge, github, RateLimited).retry_after == wait


def test_retry_after_may_be_a_date(forge, github):
    date = formatdate(time.time() + 900, usegmt=True)
    github.faults.fail(status=429, headers={"Retry-After": date})
    assert failure(forge, github, RateLimited).retry_after == pytest.approx(900, abs=60)


def test_answer_of_another_kind_of_server_is_named(forge, github):
    github.faults.fail(status=200, message="Welcome")
    assert "Check its address" in str(failure(forge, github, ForgeRefused))


def test_token_does_not_follow_a_redirect_to_another_server(forge, github, inbox):
    github.faults.fail(status=307, headers={"Location": inbox.url})
    failure(forge, github, ForgeRefused)
    assert inbox.received == []


@pytest.mark.parametrize("kind", ForgeKind)
def test_forge_that_is_down_is_a_passing_fault(kind):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TryLater):
            open_forge(Credentials(kind=kind, base_url=url, owner="x", token="any")).account()
