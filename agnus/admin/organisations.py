from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold import widgets

from agnus.admin.forms import EditingAdmin
from agnus.errors import BadInput
from agnus.models import Organisation
from agnus.repositories import settings


def _area(rows: int) -> Any:
    attributes = {"rows": rows, "style": "font-family: monospace", "spellcheck": "false"}
    return widgets.UnfoldAdminTextareaWidget(attrs=attributes)


class _Written(forms.Field):
    """Text in the form, and a value in the row. Texts that mean the same are no change."""

    def read(self, text: str) -> Any:
        raise NotImplementedError

    def to_python(self, value: Any) -> Any:
        try:
            return self.read(value or "")
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None


class _Settings(_Written):
    def read(self, text: str) -> Any:
        return settings.read_settings(text)

    def prepare_value(self, value: Any) -> Any:
        return settings.as_yaml(value) if isinstance(value, dict) else value


class _Locks(_Written):
    def read(self, text: str) -> Any:
        return settings.checked_locks(text.replace(",", " ").split())

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value


class OrganisationForm(forms.ModelForm):  # type: ignore[type-arg]
    settings = _Settings(
        required=False,
        widget=_area(12),
        help_text="Written like .agnus.yml. They apply from the next review.",
    )
    locked = _Locks(
        required=False,
        widget=_area(3),
        help_text="Keys that a repository cannot change, one a line, such as override_by or "
        "rules.disable.",
    )

    def clean_monthly_cost(self) -> float | None:
        cost: float | None = self.cleaned_data["monthly_cost"]
        try:
            settings.check_budget(Organisation(monthly_cost=cost))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None
        return cost


@admin.register(Organisation)
class OrganisationAdmin(EditingAdmin):
    form = OrganisationForm
    list_display = ["name", "mode"]
    search_fields = ["name"]
    readonly_fields = ["name"]
    fields = ["name", *settings.EDITABLE]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Organisation, form: Any, change: bool) -> None:
        obj.save()
        settings.record_changes(obj, form.initial, actor=request.user.get_username())
