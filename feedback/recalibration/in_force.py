"""Which calibration decides on a finding."""

from collections.abc import Iterable

from django.db.models import Q

from agnus.models import Repository
from feedback.models import Calibration


def in_force_for(repository: Repository) -> list[Calibration]:
    ours = Q(repository=repository) | Q(repository=None, organisation=repository.organisation_id)
    rows = Calibration.objects.filter(ours, status=Calibration.Status.IN_FORCE)
    return list(rows.select_related("repository", "organisation").defer("curve", "bins"))


def most_specific(calibrations: Iterable[Calibration], category: str | None) -> Calibration | None:
    """None for the plain filter, which a version that does not decide also stands for."""
    fitting = [each for each in calibrations if each.category in ("", category)]
    found = max(
        fitting, key=lambda each: (bool(each.repository_id), bool(each.category)), default=None
    )
    return found if found and found.decides else None
