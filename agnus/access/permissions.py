"""Django's permissions, for those whose rights come from forges and grants."""

from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import Group, Permission

from agnus.access.sight import sight_of

CURATORS = "Curators"

READING = {
    "rules.view_rule",
    *(f"reviews.view_{n}" for n in ("review", "storedfinding", "override")),
}
CURATING = READING | {
    *("rules.add_rule", "rules.change_rule", "feedback.view_signal", "feedback.view_escapedbug"),
    *(
        f"feedback.{verb}_{name}"
        for verb in ("view", "change")
        for name in ("proposal", "correction", "suppression", "calibration")
    ),
}


class Backend(ModelBackend):
    def authenticate(self, *args: Any, **credentials: Any) -> Any:
        return super().authenticate(*args, **credentials) if settings.PASSWORD_LOGIN else None

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        sight = sight_of(user_obj)
        if obj is not None or not sight.is_member:
            return super().get_all_permissions(user_obj, obj)
        return CURATING if sight.curates else READING if sight.reads else set()

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        return sight_of(user_obj).is_admin or super().has_perm(user_obj, perm, obj)

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        return sight_of(user_obj).is_admin or super().has_module_perms(user_obj, app_label)


def ensure_curators(**_: object) -> None:
    """The group for hand-made accounts. It only adds, so that what an operator granted stays."""
    group = Group.objects.get_or_create(name=CURATORS)[0]
    named = Permission.objects.values_list("pk", "content_type__app_label", "codename")
    group.permissions.add(*(pk for pk, app, name in named if f"{app}.{name}" in CURATING))
