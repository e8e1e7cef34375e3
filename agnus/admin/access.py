"""Sign-in providers and grants."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest
from unfold import widgets

from agnus import audit
from agnus.admin.forms import EditingAdmin
from agnus.models import Connection, Grant, Member, Provider
from agnus.models.access import OIDC

# They stay empty: allauth only speaks the protocols.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class ProviderForm(forms.ModelForm):  # type: ignore[type-arg]
    new_secret = forms.CharField(
        label="Client secret",
        required=False,
        widget=widgets.UnfoldAdminPasswordWidget,
        help_text="Once one is stored, leave this empty to keep it.",
    )

    class Meta:
        help_texts = {
            "client_id": "Register an application at the provider, with the callback address "
            f"{settings.AGNUS_BASE_URL}/sign-in/SLUG/callback/"
        }

    def clean_new_secret(self) -> str:
        if not (secret := self.cleaned_data["new_secret"] or self.instance.client_secret):
            raise forms.ValidationError("Give the application's secret.")
        self.instance.client_secret = secret
        return str(secret)

    def clean_url(self) -> str:
        url = forms.URLField(assume_scheme="https").to_python(self.cleaned_data["url"]) or ""
        url, kind = url.rstrip("/"), self.cleaned_data.get("kind")
        if kind == OIDC:
            # The ID token is trusted because TLS brought it.
            if not url.startswith("https://") and urlsplit(url).hostname not in _LOOPBACK:
                raise forms.ValidationError("An OpenID issuer's address must start with https://.")
            return url
        known = set(Connection.objects.filter(kind=kind).values_list("base_url", flat=True))
        if not (found := next((each for each in known if each.lower() == url.lower()), None)):
            listed = ", ".join(sorted(known)) or "none yet"
            raise forms.ValidationError(f"Connect this forge first. Connected: {listed}.")
        return found


class AuditedAdmin(EditingAdmin):
    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        self._record(request, "changed" if change else "created", obj, fields=form.changed_data)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self._record(request, "deleted", obj)
        obj.delete()

    def _record(self, request: HttpRequest, change: str, row: Any, **details: Any) -> None:
        audit.record(
            f"{self.opts.model_name}_{change}",
            actor=request.user.get_username(),
            repository=getattr(row, "repository", None),
            subject=str(row),
            **details,
        )


@admin.register(Provider)
class ProviderAdmin(AuditedAdmin):
    form = ProviderForm
    list_display = ["name", "kind", "url", "callback_url", "enabled"]
    fields = [
        *("name", "slug", "kind", "url", "client_id", "new_secret"),
        *("scopes", "groups_claim", "enabled"),
    ]
    prepopulated_fields = {"slug": ["name"]}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """At another server, the same ids would be other people."""
        return ["kind", "url"] if obj else []


@admin.register(Grant)
class GrantAdmin(AuditedAdmin):
    list_display = ["holder", "role", "scope"]
    list_filter = ["role", "provider"]
    list_select_related = ["user", "provider", "organisation", "repository"]
    search_fields = ["user__username", "group", "organisation__name", "repository__name"]
    autocomplete_fields = ["user", "organisation", "repository"]

    def save_model(self, request: HttpRequest, obj: Grant, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if obj.user:
            Member.objects.get_or_create(user=obj.user)
            User.objects.filter(pk=obj.user.pk).update(is_staff=True)
