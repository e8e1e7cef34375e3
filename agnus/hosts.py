"""The names that Agnus answers to, spelt as Django compares them."""

from urllib.parse import urlsplit

from django.http.request import split_domain_port

from agnus.environment import listed
from agnus.errors import BadInput

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def allowed_hosts(base_url: str) -> list[str]:
    return [*map(_host, [base_url, *listed("AGNUS_ALLOWED_HOSTS")]), *LOOPBACK]


def origin_of(url: str) -> str:
    """As a browser sends it: in lower case, and without its scheme's own port."""
    scheme, host, *_ = urlsplit(url.lower())
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"


def _host(written: str) -> str:
    """With a scheme or a port, a name would match no request."""
    name = written.rpartition("://")[2].partition("/")[0]
    if host := name if name == "*" else split_domain_port(name)[0]:
        return host
    raise BadInput(
        f"{written!r} in AGNUS_BASE_URL or AGNUS_ALLOWED_HOSTS names no host. Write names like "
        "agnus.example.com, or .example.com for a whole domain, with commas between them."
    )
