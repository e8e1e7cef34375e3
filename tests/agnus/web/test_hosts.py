import pytest
from django.test import RequestFactory

from agnus.errors import BadInput
from agnus.web.proxies import allowed_hosts, origin_of


@pytest.mark.parametrize(
    ("base_url", "more", "host"),
    [
        ("http://[2001:db8::7]:8000", "", "[2001:db8::7]:8000"),
        ("https://Agnus.Example.com", "", "agnus.example.com"),
        ("https://agnus.example.com", "agnus.internal:8000", "agnus.internal:8000"),
        ("https://agnus.example.com", "https://agnus.internal/", "agnus.internal"),
        ("https://agnus.example.com", "web, .cluster.local", "agnus.cluster.local"),
        ("https://agnus.example.com", "*", "anything"),
    ],
)
def test_a_host_is_answered_however_it_was_written(monkeypatch, settings, base_url, more, host):
    monkeypatch.setenv("AGNUS_ALLOWED_HOSTS", more)
    settings.ALLOWED_HOSTS = allowed_hosts(base_url)
    assert RequestFactory().get("/", HTTP_HOST=host).get_host() == host


@pytest.mark.parametrize("written", ["*.example.com", "one.example.com two.example.com"])
def test_a_name_that_could_match_nothing_is_refused(monkeypatch, written):
    monkeypatch.setenv("AGNUS_ALLOWED_HOSTS", written)
    with pytest.raises(BadInput, match="names no host"):
        allowed_hosts("https://agnus.example.com")


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://Agnus.Example.com:443", "https://agnus.example.com"),
        ("http://agnus:80", "http://agnus"),
        ("http://agnus:8080", "http://agnus:8080"),
    ],
)
def test_the_trusted_origin_is_the_one_that_a_browser_sends(url, origin):
    assert origin_of(url) == origin
