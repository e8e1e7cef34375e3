"""Which version is in force, and what a curator can do: pin, unpin and roll back."""

from collections.abc import Iterable

from django.db import transaction

from agnus import audit
from agnus.errors import BadInput, Conflict
from agnus.models import Organisation, Repository
from feedback.models import Calibration
from rules.corpus import applying_to

AUTHOR = "recalibration"  # of the versions that no curator made
Status = Calibration.Status


def in_force_for(repository: Repository) -> list[Calibration]:
    rows = Calibration.objects.filter(applying_to(repository), status=Status.IN_FORCE)
    return list(rows.select_related("repository", "organisation").defer("curve", "bins"))


def most_specific(calibrations: Iterable[Calibration], category: str | None) -> Calibration | None:
    """None for the plain filter, which a version that does not decide also stands for."""
    fitting = [each for each in calibrations if each.category in ("", category)]
    found = max(
        fitting, key=lambda each: (bool(each.repository_id), bool(each.category)), default=None
    )
    return found if found and found.decides else None


def take_turn(organisation_id: int) -> None:
    """Until the transaction ends, so that a curator's pin cannot cross a promotion."""
    Organisation.objects.select_for_update(no_key=True).get(pk=organisation_id)


def add_version(new: Calibration) -> Calibration:
    """Call after `take_turn`."""
    new.version = (new.versions.values_list("version", flat=True).first() or 0) + 1
    if new.status == Status.IN_FORCE:
        new.versions.filter(status=Status.IN_FORCE).update(status=Status.SUPERSEDED, pinned=False)
    new.save()
    return new


def record_event(kind: str, calibration: Calibration, actor: str) -> None:
    audit.record(
        f"calibration_{kind}",
        actor=actor,
        repository=calibration.repository_id,
        subject=str(calibration),
        calibration=calibration.pk,
        threshold=calibration.threshold,
    )


@transaction.atomic
def set_pinned(calibration: Calibration, pinned: bool, curator: str) -> Calibration:
    take_turn(calibration.organisation_id)
    calibration.refresh_from_db()
    if calibration.status != Status.IN_FORCE:
        raise Conflict(f"{calibration} is not in force. Roll back to it first, which pins it.")
    if calibration.pinned != pinned:
        calibration.pinned = pinned
        calibration.save(update_fields=["pinned"])
        record_event("pinned" if pinned else "unpinned", calibration, curator)
    return calibration


@transaction.atomic
def roll_back(calibration: Calibration, curator: str, *, plain: bool = False) -> Calibration:
    """To this version or, if it is in force, to the one before it, or else to the plain filter.

    The result is a new version, pinned so that the next recalibration does not undo it.
    """
    seen_in_force = calibration.status == Status.IN_FORCE
    take_turn(calibration.organisation_id)
    calibration.refresh_from_db()
    if seen_in_force and calibration.status != Status.IN_FORCE:
        raise Conflict(f"{calibration} has just been superseded.")
    if calibration.status == Status.REJECTED and not plain:
        raise BadInput(f"{calibration} was never in force, so there is no rolling back to it.")
    if calibration.scorer and not (calibration.decides or seen_in_force or plain):
        raise BadInput(f"{calibration} has no bound on its recall, so it cannot be restored.")
    target = None
    if not plain:
        target = _before(calibration) if seen_in_force else calibration
    if target and target.decides:
        new = Calibration.objects.get(pk=target.pk)
        new.pk, new._state.adding = None, True
        new.reason = f"Rolled back to version {target.version}."
    else:
        new = Calibration(
            organisation_id=calibration.organisation_id,
            repository_id=calibration.repository_id,
            category=calibration.category,
            reason="Rolled back to the plain filter.",
        )
        if new.repository_id and not new.category:
            # Its categories' calibrations would go on deciding.
            Calibration.objects.filter(
                repository_id=new.repository_id, status=Status.IN_FORCE
            ).update(status=Status.SUPERSEDED, pinned=False)
    new.status, new.pinned, new.author = Status.IN_FORCE, True, curator
    record_event("rolled_back", add_version(new), curator)
    return new


def _before(calibration: Calibration) -> Calibration | None:
    """A copy goes by its original, so that rolling back twice goes two versions back."""
    if not calibration.scorer:
        raise Conflict(f"{calibration} is the plain filter. Choose a version to roll back to.")
    once_in_force = calibration.versions.exclude(status=Status.REJECTED)
    same = once_in_force.filter(scorer=calibration.scorer, threshold=calibration.threshold)
    return once_in_force.filter(version__lt=(same.last() or calibration).version).first()
