from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from unfold.decorators import display

from agnus.admin.forms import EditingAdmin
from agnus.models import ApiKey
from agnus.repositories.keys import record_key

# A browser shows only its last answer, so after a double click that one must hold the secret.
SHOWN_FOR = timedelta(minutes=1)
_ISSUED = "agnus.issued_keys"


class KeyForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        help_texts = {"revoked": "This is final: the key can never be used or changed again."}

    def full_clean(self) -> None:
        super().full_clean()
        if self.errors:  # or the page that comes back would say that it has been revoked
            self.instance.revoked = self.initial.get("revoked", False)


@admin.register(ApiKey)
class ApiKeyAdmin(EditingAdmin):
    form = KeyForm
    list_display = ["name", "state", "role", "prefix", "scope", "created_at"]
    list_filter = ["role", "revoked"]
    readonly_fields = ["state", "prefix", "scope"]
    autocomplete_fields = ["repositories"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        return super().get_queryset(request).prefetch_related("repositories").order_by("-pk")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if not obj:
            return ["name", "role", "repositories"]
        editable = [] if obj.revoked else ["repositories", "revoked"]
        return ["name", "state", "prefix", "role", "scope", *editable]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and obj.revoked) and super().has_change_permission(request, obj)

    @display(label={"live": "success", "revoked": "danger"}, ordering="revoked")
    def state(self, key: ApiKey) -> str:
        return "revoked" if key.revoked else "live"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST" or not self.has_add_permission(request):
            return super().add_view(request, *args, **kwargs)  # type: ignore[no-any-return]
        with transaction.atomic():
            # The second of a double click waits here for the first.
            User.objects.select_for_update().get(username=request.user.get_username())
            key = ApiKey()
            secret = key.issue_secret(_bits(request))
            made = ApiKey.objects.filter(digest=key.digest).first()
            if not made and key.digest not in request.session.get(_ISSUED, []):
                return super().add_view(request, *args, **kwargs)  # type: ignore[no-any-return]
        if made and not made.revoked and timezone.now() - made.created_at < SHOWN_FOR:
            return self._show(request, made, secret)
        again = "This form has made its key already, and the key cannot be shown again."
        self.message_user(request, again, messages.WARNING)
        return redirect("admin:agnus_apikey_changelist")

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        if "repositories" in form.changed_data:
            obj.limited = bool(form.cleaned_data["repositories"])
        if not change:
            obj.issue_secret(_bits(request))
            # Or a reload would bring back a key that has since been deleted.
            request.session[_ISSUED] = [*request.session.get(_ISSUED, []), obj.digest]
        obj.save()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        key, actor = form.instance, request.user.get_username()
        if not change:
            record_key("key_created", key, actor=actor)
        elif form.changed_data:
            formerly = [each.pk for each in form.initial["repositories"]]
            kind = "key_revoked" if key.revoked else "key_changed"
            record_key(kind, key, actor=actor, formerly=formerly)

    def delete_model(self, request: HttpRequest, obj: ApiKey) -> None:
        record_key("key_deleted", obj, actor=request.user.get_username())
        obj.delete()

    def response_add(
        self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self._show(request, obj, obj.issue_secret(_bits(request)))

    def _show(self, request: HttpRequest, key: ApiKey, secret: str) -> HttpResponse:
        # A page and not a message: messages travel in a cookie.
        context = self.admin_site.each_context(request)
        context |= {"title": f"API key {key.name}", "secret": secret}
        return TemplateResponse(request, "agnus/new_key.html", context)


def _bits(request: HttpRequest) -> bytes:
    """The same each time one form is sent. It holds 256 random bits, which are stored nowhere."""
    sent = sorted(each for each in request.POST.lists() if not each[0].startswith("_"))
    form = repr((request.session.session_key, sent))
    return salted_hmac("agnus.admin.key", form, algorithm="sha256").digest()
