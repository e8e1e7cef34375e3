"""Production settings, behind a proxy that ends TLS."""

import runpy
import secrets
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

import agnus.settings
from agnus.errors import BadInput
from agnus.web.proxies import caller_network, trusted_proxies

HOST = "agnus.example.com"
GUARDS = ("SECURE_", "SECRET_", "CSRF_", "SESSION_", "ALLOWED_", "AGNUS_BASE_URL")


@pytest.fixture
def production(monkeypatch, settings, db):
    """What `agnus.settings` makes of an operator's environment. The servers stay the tests'."""
    with monkeypatch.context() as patch:
        patch.setenv("AGNUS_BASE_URL", f"https://{HOST}")
        patch.setenv("DATABASE_URL", "postgresql://agnus@127.0.0.1/agnus")
        patch.setenv("REDIS_URL", "redis://127.0.0.1")
        for name in ("SECRET_KEY", "FEEDBACK_SECRET"):
            patch.setenv(name, secrets.token_urlsafe(48))
        made = runpy.run_path(agnus.settings.__file__)
    for name in filter(lambda name: name.startswith(GUARDS), made):
        setattr(settings, name, made[name])


def visitor(host=HOST, scheme=None):
    headers = {"Host": host} | ({"X-Forwarded-Proto": scheme} if scheme else {})
    return Client(enforce_csrf_checks=True, headers=headers)


def log_in(client, origin):
    token = client.get("/admin/login/").cookies["agnus_csrf"].value
    form = {"username": "admin", "password": "password", "csrfmiddlewaretoken": token}
    return client.post("/admin/login/", form, headers={"Origin": origin})


def test_the_deployment_check_is_clean(production):
    said = StringIO()
    call_command("check", deploy=True, fail_level="DEBUG", stdout=said)
    assert "no issues (0 silenced)" in said.getvalue()


@pytest.mark.parametrize(
    ("host", "scheme", "origin"),
    [
        pytest.param(HOST, "https", f"https://{HOST}", id="proxy"),
        pytest.param(HOST, "HTTPS, http", f"https://{HOST}", id="two proxies"),
        pytest.param(HOST, None, f"https://{HOST}", id="silent proxy"),
        pytest.param("127.0.0.1:8000", None, f"https://{HOST}", id="tunnel"),
        pytest.param("127.0.0.1:8000", None, "http://127.0.0.1:8000", id="loopback"),
    ],
)
def test_logging_in_works_with_no_detour(production, admin_user, host, scheme, origin):
    answer = log_in(visitor(host, scheme), origin)
    assert (answer.status_code, answer["Location"]) == (302, "/admin/")
    assert all(cookie["secure"] for cookie in answer.cookies.values())
    assert "max-age=2592000" in answer["Strict-Transport-Security"]


@pytest.mark.parametrize(
    ("host", "origin"), [(HOST, f"http://{HOST}"), ("127.0.0.1:8000", "http://127.0.0.1:3000")]
)
def test_a_form_from_another_origin_is_refused(production, admin_user, host, origin):
    assert log_in(visitor(host), origin).status_code == 403


def test_a_browser_that_came_by_http_is_sent_to_https(production):
    answer = visitor(scheme="http").get("/dashboard/?period=7")
    assert (answer.status_code, answer["Location"]) == (301, f"https://{HOST}/dashboard/?period=7")


def test_a_webhook_is_never_redirected(production):
    assert visitor(scheme="http").post("/api/webhooks/gitea").status_code == 401


@pytest.mark.parametrize("scheme", [None, "http"])
def test_probes_and_metrics_answer_by_a_pods_address(production, api, scheme):
    pod = visitor("192.0.2.1:8000", scheme)
    assert [pod.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert pod.get("/metrics", headers={"Authorization": f"Bearer {api().key}"}).status_code == 200
    assert pod.get("/admin/login/").status_code == (301 if scheme else 400)


def test_an_http_address_takes_no_notice_of_the_header(db):
    answer = visitor("127.0.0.1", "https").get("/admin/login/")
    assert (answer.status_code, "Strict-Transport-Security" in answer) == (200, False)


@pytest.mark.parametrize(
    ("trusted", "peer", "forwarded", "caller"),
    [
        ("", "192.0.2.1", "198.51.100.1", "192.0.2.1/32"),
        ("", "127.0.0.1", "203.0.113.1, 198.51.100.1", "198.51.100.1/32"),
        ("", "::ffff:127.0.0.1", "198.51.100.1", "198.51.100.1/32"),
        ("", "127.0.0.1", "198.51.100.1, nonsense", "127.0.0.1/32"),
        ("", "127.0.0.1", "198.51.100.1:51234", "198.51.100.1/32"),
        ("", "127.0.0.1", "[2001:db8::1:2]:51234", "2001:db8::/64"),
        ("", "127.0.0.1", "", "127.0.0.1/32"),
        ("", "2001:db8::1:2", "", "2001:db8::/64"),
        ("10.0.0.0/8", "10.0.0.1", "203.0.113.1, 198.51.100.1, 10.0.0.2", "198.51.100.1/32"),
    ],
)
def test_only_trusted_proxies_name_the_caller(
    rf, settings, monkeypatch, trusted, peer, forwarded, caller
):
    monkeypatch.setenv("AGNUS_TRUSTED_PROXIES", trusted)
    settings.TRUSTED_PROXIES = trusted_proxies()
    assert caller_network(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == caller


def test_a_proxy_given_by_name_is_refused(monkeypatch):
    monkeypatch.setenv("AGNUS_TRUSTED_PROXIES", "nginx")
    with pytest.raises(BadInput, match=r"AGNUS_TRUSTED_PROXIES.*nginx"):
        trusted_proxies()
