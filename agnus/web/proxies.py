"""The names that Agnus answers to, and what a reverse proxy says of the caller."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from agnus.environment import listed
from agnus.errors import BadInput
from agnus.web.request_guard import View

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


_SCHEME = "HTTP_X_FORWARDED_PROTO"


def assume_https(get_response: View) -> View:
    """Under an https address, only a proxy's word makes a request plain http.

    TLS never ends here, so every request looks plain. Redirecting those that come through a
    silent proxy or a tunnel would send them round for ever.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT:
            said = request.META.get(_SCHEME, "").partition(",")[0].strip().lower()
            request.META[_SCHEME] = "http" if said == "http" else "https"
            _trust_forms_on_loopback(request)
        return get_response(request)

    return middleware


def _trust_forms_on_loopback(request: HttpRequest) -> None:
    # Browsers count loopback as secure too, but the CSRF check would miss the `s` in its origin.
    host = request.META.get("HTTP_HOST", "")
    on_loopback = split_domain_port(host)[0] in LOOPBACK
    if on_loopback and request.META.get("HTTP_ORIGIN") == f"http://{host}":
        request.META["HTTP_ORIGIN"] = f"https://{host}"


def trusted_proxies() -> list[IPv4Network | IPv6Network]:
    try:
        named = listed("AGNUS_TRUSTED_PROXIES") or ["127.0.0.1", "::1"]
        return [ip_network(each, strict=False) for each in named]
    except ValueError as error:
        raise BadInput(f"AGNUS_TRUSTED_PROXIES lists networks like 10.0.0.0/8: {error}.") from error


def caller_network(request: HttpRequest) -> str:
    """The nearest address that is no trusted proxy. What lies beyond it, the caller wrote."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    network = "unknown"
    for hop in [request.META.get("REMOTE_ADDR", ""), *reversed(forwarded)]:
        try:
            address = ip_address(_without_port(hop.strip()))
        except ValueError:
            break
        address = getattr(address, "ipv4_mapped", None) or address
        # One IPv6 subscriber has a whole /64 to choose from.
        network = str(ip_network((address.packed, min(address.max_prefixlen, 64)), strict=False))
        if not any(address in proxies for proxies in settings.TRUSTED_PROXIES):
            break
    return network


def _without_port(hop: str) -> str:
    """Some proxies write `203.0.113.7:51234`, or `[2001:db8::7]:51234`."""
    return split_domain_port(hop)[0].strip("[]") or hop
