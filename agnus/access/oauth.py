"""OAuth and OpenID Connect, which django-allauth speaks. Accounts are ours: see `accounts`."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.provider import OAuth2Provider
from allauth.socialaccount.providers.oauth2.views import OAuth2Adapter, OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from agnus.access.accounts import admit, from_claims, from_forge
from agnus.access.sessions import IDENTITY
from agnus.errors import BadInput, TryLater
from agnus.forges import traits
from agnus.forges.protocol import ForgeRefused
from agnus.models import Provider
from agnus.tls import trusted_certificates

logger = logging.getLogger(__name__)

_FAULTS = (OSError, KeyError, TypeError, ValueError)  # of a server that is down, or not one at all


class _Ours:
    """allauth would look up the provider and its callback in its own tables and routes."""

    provider: Any

    def get_provider(self) -> Any:
        return self.provider

    def get_callback_url(self, *_: object) -> str:
        return str(self.provider.stored.callback_url)


class _AtForge(_Ours, OAuth2Adapter):
    headers = {"Accept": "application/json"}

    def __init__(self, request: HttpRequest, stored: Provider) -> None:
        super().__init__(request)
        oauth = traits(stored.kind).oauth
        self.authorize_url = stored.url + oauth.authorize_path
        self.access_token_url = stored.url + oauth.token_path

    def complete_login(self, *_: Any, **__: Any) -> Any:
        """The forge's own client says who it is."""
        return SocialLogin(provider=self.provider, account=SocialAccount())


class _AtIssuer(_Ours, OpenIDConnectOAuth2Adapter):
    pass


def _flow(request: HttpRequest, slug: str) -> Any:
    stored = get_object_or_404(Provider, slug=slug, enabled=True)
    scopes = traits(stored.kind).oauth.scopes if stored.is_forge else stored.scopes.split()
    app = SocialApp(
        provider_id=f"{stored.pk}",
        client_id=stored.client_id,
        secret=stored.client_secret,
        settings={"server_url": stored.url, "scope": scopes, "oauth_pkce_enabled": True},
    )
    flow = _AtForge(request, stored) if stored.is_forge else _AtIssuer(request, slug)
    flow.provider = (OAuth2Provider if stored.is_forge else OpenIDConnectProvider)(request, app)
    flow.provider.id, flow.provider.stored = stored.kind, stored
    flow.provider.get_oauth2_adapter = lambda _: flow
    return flow


@require_POST
def start(request: HttpRequest, slug: str) -> HttpResponse:
    provider = _flow(request, slug).provider
    links = request.user.is_authenticated and "link" in request.POST
    next_url = provider.get_redirect_from_request_kwargs(request).get("next_url")
    try:
        process = AuthProcess.CONNECT if links else AuthProcess.LOGIN
        return provider.redirect(request, process, next_url)  # type: ignore[no-any-return]
    except _FAULTS as error:
        return _failure(request, provider.stored, error)


@require_GET
@never_cache
def callback(request: HttpRequest, slug: str) -> HttpResponse:
    flow = _flow(request, slug)
    try:
        return OAuth2CallbackView.adapter_view(flow)(request)  # type: ignore[no-any-return]
    except _FAULTS as error:
        return _failure(request, flow.provider.stored, error)


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        stored, state, token = sociallogin.provider.stored, sociallogin.state, sociallogin.token
        claims = sociallogin.account.extra_data
        links = state.get("process") == AuthProcess.CONNECT and request.user.is_authenticated
        try:
            if stored.is_forge:
                arrival = from_forge(stored, token.token, token.token_secret or "")
            else:
                arrival = from_claims(stored, claims.get("id_token", {}), claims["userinfo"])
            identity = admit(arrival, request.user if links else None)  # type: ignore[arg-type]
        except BadInput as refusal:
            raise ImmediateHttpResponse(_back(request, str(refusal))) from None
        except (ForgeRefused, TryLater) as error:
            raise ImmediateHttpResponse(_failure(request, stored, error)) from None
        if not links:
            auth.login(request, identity.user)
            request.session[IDENTITY] = identity.pk
        then = state.get("next") or ("account" if links else settings.LOGIN_REDIRECT_URL)
        raise ImmediateHttpResponse(redirect(then))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Any = None, **_: Any
    ) -> NoReturn:
        if exception:
            raise ImmediateHttpResponse(_failure(request, provider.stored, exception))
        raise ImmediateHttpResponse(_back(request, "That sign-in was cancelled, or has expired."))

    def get_requests_session(self) -> Any:
        session = super().get_requests_session()
        session.verify = trusted_certificates()
        return session


def _failure(request: HttpRequest, provider: Provider, error: Exception) -> HttpResponse:
    logger.warning("Signing in through %s failed: %s", provider, error)
    said = (
        f"Signing in through {provider} failed. Try again, or ask an administrator to see the log."
    )
    return _back(request, said)


def _back(request: HttpRequest, problem: str) -> HttpResponse:
    messages.error(request, problem)
    return redirect("account" if request.user.is_authenticated else settings.LOGIN_URL)
