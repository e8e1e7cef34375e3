from itertools import count

import pytest
from django.contrib.auth.backends import ModelBackend
from django.test import Client

from agnus.web import logins

pytestmark = pytest.mark.usefixtures("admin_user")
_addresses = (f"192.0.2.{number % 250}" for number in count())


@pytest.fixture(autouse=True)
def few_attempts(monkeypatch):
    monkeypatch.setattr(logins, "MAX_FROM_ADDRESS", 2)
    monkeypatch.setattr(logins, "MAX_FOR_ACCOUNT", 3)
    monkeypatch.setattr(logins, "MAX_FROM_KNOWN_BROWSERS", 2)


def log_in(password="guess", name="admin", *, address=None, browser=None):
    """By default from a new address, in a new browser."""
    form = {"username": name, "password": password}
    return (browser or Client()).post(
        "/admin/login/", form, REMOTE_ADDR=address or next(_addresses)
    )


def statuses(times, *arguments, **options):
    return [log_in(*arguments, **options).status_code for _ in range(times)]


@pytest.fixture
def known_browser(client):
    log_in("password", browser=client)
    del client.cookies["agnus_session"]
    return client


def test_an_address_is_limited_whichever_accounts_it_tries():
    answers = [log_in(name=name, address="198.51.100.1") for name in ("a", "b", "c")]
    assert [each.status_code for each in answers] == [200, 200, 429]


@pytest.mark.parametrize("name", ["admin", "nobody", "a\0"])
def test_an_account_is_limited_from_everywhere_whether_or_not_it_exists(name):
    assert statuses(4, name=name) == [200, 200, 200, 429]


@pytest.mark.parametrize("spelling", [" admin ", "\N{FULLWIDTH LATIN SMALL LETTER A}dmin"])
def test_another_spelling_is_the_same_account(spelling):
    statuses(3)
    assert log_in("password", spelling).status_code == 429


def test_past_the_limit_no_password_is_checked_and_the_page_says_how_long(monkeypatch):
    statuses(3)
    monkeypatch.delattr(ModelBackend, "authenticate")
    answer = log_in("password")
    assert 0 < int(answer["Retry-After"]) <= logins.WINDOW_SECONDS / 3
    assert f"Wait {answer['Retry-After']} seconds" in answer.text


def test_one_address_cannot_lock_an_account():
    assert statuses(5, address="198.51.100.1")[-1] == 429
    assert log_in("password").status_code == 302


def test_nobody_can_lock_out_a_browser_that_has_logged_in(known_browser):
    assert statuses(3, address="198.51.100.1")[-1] == statuses(3)[-1] == 429
    assert log_in("password", address="198.51.100.1", browser=known_browser).status_code == 302


def test_a_known_browser_has_a_limit_too(known_browser):
    assert statuses(3, browser=known_browser) == [200, 200, 429]


def test_a_browser_is_known_to_one_account_only(known_browser):
    statuses(3, name="maintainer")
    assert log_in(name="maintainer", browser=known_browser).status_code == 429


def test_being_logged_in_as_another_does_not_make_a_browser_known(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("stranger", is_staff=True))
    assert statuses(4, browser=client) == [200, 200, 200, 429]


def test_a_new_password_unlocks_the_account(admin_user):
    statuses(3)
    admin_user.set_password("another")
    admin_user.save()
    assert log_in("another").status_code == 302
