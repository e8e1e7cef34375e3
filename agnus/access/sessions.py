"""A session lasts only as long as what it was opened with."""

from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from agnus.access.forge_rights import keep_current
from agnus.models.access import OIDC_HOLDS

IDENTITY = "agnus.identity"


class FollowProviders(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        if settings.SESSION_COOKIE_NAME not in request.COOKIES or not request.user.is_authenticated:
            return
        identities = keep_current(request.user)
        if IDENTITY in request.session:
            own = next((each for each in identities if each.pk == request.session[IDENTITY]), None)
            # A forge that is only down hides its repositories, and ends no session for hours.
            holds = (
                own
                and own.provider.enabled
                and (own.token or not own.provider.is_forge)
                and timezone.now() < own.checked_at + OIDC_HOLDS
            )
        else:
            holds = settings.PASSWORD_LOGIN
        if not holds:
            auth.logout(request)
            return
        for identity in identities:
            if identity.token and identity.failed_at and request.method == "GET":
                said = f"{identity.provider} does not answer, so its repositories are hidden."
                messages.warning(request, said)
