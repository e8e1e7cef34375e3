from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from unfold import widgets

from agnus.admin.read_only import ReadOnlyAdmin
from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.models import AuditEvent, Connection, Mode
from agnus.repositories.connect import connect, disconnect
from agnus.vocabulary import choices


def _optional(label: str, help_text: str, widget: Any) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=False)


class SecretTextarea(widgets.UnfoldAdminTextareaWidget):
    """Like a password field, it comes back empty when the form is refused."""

    def format_value(self, value: Any) -> None:
        return None


class ConnectForm(forms.Form):
    url = forms.CharField(
        label="Address",
        help_text="Of a repository, an organisation or a group, like "
        "https://github.com/owner/name. Connecting it again replaces its token.",
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    kind = forms.TypedChoiceField(
        label="Forge",
        choices=choices(ForgeKind),
        coerce=ForgeKind,
        help_text="For Forgejo, choose gitea.",
        widget=widgets.UnfoldAdminSelectWidget,
    )
    token = _optional(
        "Access token", "Of the account that Agnus posts as.", widgets.UnfoldAdminPasswordWidget
    )
    mode = forms.ChoiceField(
        choices=[("", "unchanged (blocking, if new)"), *Mode.choices],
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    app_id = _optional("GitHub App id", "In place of a token.", widgets.UnfoldAdminTextInputWidget)
    private_key = _optional(
        "GitHub App private key", "The PEM file's text.", SecretTextarea(attrs={"rows": 3})
    )
    webhook_secret = _optional(
        "Webhook secret",
        "A GitHub App's. Otherwise made for you.",
        widgets.UnfoldAdminPasswordWidget,
    )
    base_url = _optional(
        "Forge's base URL",
        "Only if it is served under a folder.",
        widgets.UnfoldAdminTextInputWidget,
    )
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)


@admin.register(Connection)
class ConnectionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "kind", "account", "webhook_fault", "created_at"]
    fields = ["kind", "base_url", "target", "account", "app_id", "webhook_fault", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("agnus.add_connection")

    def delete_model(self, request: HttpRequest, obj: Connection) -> None:
        if warning := disconnect(obj, actor=request.user.get_username()):
            self.message_user(request, warning, messages.WARNING)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Connection]) -> None:
        for connection in queryset:
            self.delete_model(request, connection)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        self.require(request, "agnus.add_connection")
        form = ConnectForm(request.POST or None)
        if form.is_valid():
            try:
                connection = connect(**form.cleaned_data, actor=request.user.get_username())
            except BadInput as error:
                form.add_error(None, str(error))
            else:
                self.message_user(request, f"Connected {connection}.")
                return redirect("admin:agnus_repository_changelist")
        context = self.admin_site.each_context(request) | {
            "title": "Connect a repository",
            "form": form,
            "seen": AuditEvent.objects.values_list("pk", flat=True).first() or 0,
        }
        return TemplateResponse(request, "agnus/connect.html", context)
