"""Slowing down whoever guesses passwords, without locking out the account's owner."""

import math
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from agnus.limits.buckets import take
from agnus.web.proxies import caller_network

WINDOW_SECONDS = 15 * 60
MAX_FROM_ADDRESS = 20
# More, so that one address cannot use up an account's attempts.
MAX_FOR_ACCOUNT = 50
MAX_FROM_KNOWN_BROWSERS = 20

_COOKIE = "agnus_browser"
_REMEMBERED_SECONDS = 365 * 86_400


class LimitLogins(MiddlewareMixin):
    """A browser that has signed in to an account has attempts which no stranger can use up."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        # Counted before the password is checked, so that guesses sent at once all count.
        if not _is_login(request) or not (wait := math.ceil(_count_attempt(request))):
            return None
        context = admin.site.each_context(request) | {"seconds": wait}
        response = render(request, "agnus/too_many_logins.html", context, status=429)
        response["Retry-After"] = wait
        return response

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if _is_login(request) and response.status_code == 302 and request.user.is_authenticated:
            response.set_signed_cookie(
                _COOKIE,
                _account(request.user.get_username()),
                max_age=_REMEMBERED_SECONDS,
                path=request.path,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Strict",
            )
        return response


def _is_login(request: HttpRequest) -> bool:
    route = request.resolver_match
    # Django's forms take a PUT for a POST.
    sends_form = request.method in ("POST", "PUT")
    return sends_form and route is not None and route.view_name == "admin:login"


def _count_attempt(request: HttpRequest) -> float:
    """Seconds to wait, or zero."""
    try:
        account = _account(UsernameField(max_length=150).clean(request.POST.get("username")))
    except ValidationError:
        account = _account("")
    if request.get_signed_cookie(_COOKIE, None, max_age=_REMEMBERED_SECONDS) == account:
        return _take(f"browsers {account}", MAX_FROM_KNOWN_BROWSERS)
    wait = _take(f"address {caller_network(request)}", MAX_FROM_ADDRESS)
    return wait or _take(f"account {account}", MAX_FOR_ACCOUNT)


def _take(name: str, limit: int) -> float:
    return take(f"login {name}", limit=limit, seconds=WINDOW_SECONDS)


def _account(username: str) -> str:
    """A name with no account counts alike. A new password starts afresh, with no browser known."""
    password = User.objects.filter(username=username).values_list("password", flat=True).first()
    return salted_hmac("login", f"{password}\0{username}", algorithm="sha256").hexdigest()
