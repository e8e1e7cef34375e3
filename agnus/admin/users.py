"""Django's own user and group pages, in the admin's theme, and audited."""

from collections.abc import Mapping
from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.utils.html import format_html_join
from unfold import forms

from agnus import audit
from agnus.admin.forms import EditingAdmin
from agnus.models import Member

admin.site.unregister([User, Group])


class AccessAdmin(EditingAdmin):
    audited: tuple[str, ...]  # the fields that give access

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        row = form.instance
        now = {name: _plain(getattr(row, name)) for name in self.audited}
        changes = {
            name: {"from": _plain(form.initial[name]), "to": now[name]}
            for name in self.audited
            if change and name in form.changed_data
        }
        if not change:
            self.record(request, f"{self.opts.model_name}_created", str(row), now)
        elif changes or {"username", "name"} & set(form.changed_data):
            former = form.initial.get("username") or form.initial["name"]
            subject = str(row) if former == str(row) else f"{row}, formerly {former}"
            self.record(request, f"{self.opts.model_name}_changed", subject, changes)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.record(request, f"{self.opts.model_name}_deleted", str(obj), {})
        obj.delete()

    def record(
        self, request: HttpRequest, kind: str, subject: str, details: Mapping[str, object]
    ) -> None:
        entry = audit.Entry(subject=subject, details=details)
        audit.record_all(kind, [entry], actor=request.user.get_username())


@admin.register(User)
class ThemedUserAdmin(UserAdmin, AccessAdmin):  # type: ignore[type-arg]
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    readonly_fields = ["last_login", "date_joined", "access"]
    audited = ("is_active", "is_staff", "is_superuser", "groups", "user_permissions")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """A member's groups and permissions would have no effect."""
        if not (obj and Member.objects.filter(user=obj).exists()):
            return super().get_fieldsets(request, obj)
        names = [
            "username",
            "password",
            "email",
            "is_active",
            "is_superuser",
            "access",
            "last_login",
        ]
        return [(None, {"fields": names})]

    def access(self, user: User) -> str:
        rows: list[object] = [*user.identities.all(), *user.grants.all()]
        return format_html_join("", "<p>{}</p>", zip(rows)) or "No identity and no grant."

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if before and not User.objects.filter(pk=before.pk, password=before.password).exists():
            self.record(request, "password_changed", str(before), {})
        return response


@admin.register(Group)
class ThemedGroupAdmin(GroupAdmin, AccessAdmin):
    audited = ("permissions",)


def _plain(value: Any) -> object:
    """A flag as it is, and groups or permissions by name."""
    if isinstance(value, bool):
        return value
    rows = value if isinstance(value, list) else value.all()
    return sorted(getattr(row, "codename", row.name) for row in rows)
