"""The group whose members decide on proposals. They need to be staff, and no more."""

from django.contrib.auth.models import Group, Permission

CURATORS = "Curators"

_PERMISSIONS = {
    "feedback": [
        *("view_proposal", "change_proposal", "view_correction", "change_correction"),
        *("view_suppression", "change_suppression", "view_signal", "view_escapedbug"),
        *("view_calibration", "change_calibration"),
    ],
    "rules": ["view_rule", "add_rule", "change_rule"],
    "reviews": ["view_review", "view_storedfinding"],
}


def ensure_curators(**_: object) -> None:
    """Only adds, so that what an operator has granted the group stays."""
    group = Group.objects.get_or_create(name=CURATORS)[0]
    for app, names in _PERMISSIONS.items():
        wanted = Permission.objects.filter(content_type__app_label=app, codename__in=names)
        group.permissions.add(*wanted)
