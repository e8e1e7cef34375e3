"""The weekly job. A long run is a chain of jobs, so that a restart repeats only the last one."""

import time
from collections.abc import Sequence

from agnus.jobs import Lease, enqueue
from agnus.jobs.skips import Skipped
from agnus.models import Organisation, Repository
from agnus.repositories.settings import config_for
from agnus.vocabulary import counted
from feedback.calibration.promotion import new_versions
from feedback.calibration.recall_watch import watch
from feedback.calibration.routing_weights import weigh_variants
from feedback.memory.suppressions import fade_dismissals
from feedback.models import Calibration

SLICE_SECONDS = 600


def recalibrate(lease: Lease, after_repository: int = 0, after_organisation: int = 0) -> str:
    lease.lock(lease.job.name)
    config, stop_at = config_for(None), time.monotonic() + SLICE_SECONDS
    settings, skipped, faded = config.calibration, Skipped(), 0
    added: list[Calibration] = []
    fallen: list[Calibration] = []  # back to the plain filter

    def outcome(*more: str) -> str:
        made = _made(added) if settings.enabled else "Calibration is turned off."
        totals = " ".join([made, f"{counted(faded, 'suppression')} faded.", *more])
        return "\n".join([totals, *(each.reason for each in fallen), *skipped.lines])

    # Organisations last, so that a repository's first version has only the plain filter to beat.
    owners: list[Repository | Organisation] = [
        *Repository.objects.filter(pk__gt=after_repository).order_by("pk"),
        *Organisation.objects.filter(pk__gt=after_organisation).order_by("pk"),
    ]
    for done, owner in enumerate(owners):
        if done and time.monotonic() >= stop_at:
            enqueue(
                "recalibrate",
                key=f"recalibrate:after-job-{lease.job.pk}",
                after_repository=after_repository,
                after_organisation=after_organisation,
            )
            return outcome("Another job goes on with the rest.")
        lease.confirm()
        with skipped.on_error(owner):
            if isinstance(owner, Repository):
                after_repository = owner.pk
                faded += fade_dismissals(owner, settings.half_life_days)
            else:
                after_organisation = owner.pk
            if settings.enabled:
                fallen += watch(owner, settings.min_recall)
                added += new_versions(owner, config, skipped)
    if not settings.enabled:
        return outcome()
    return outcome(f"Weighed {counted(len(weigh_variants()), 'variant')}.")


def _made(added: Sequence[Calibration]) -> str:
    if not added:
        return "No new calibration: too few labels, or nothing new."
    promoted = sum(each.status == Calibration.Status.IN_FORCE for each in added)
    return f"Promoted {counted(promoted, 'calibration')}, and rejected {len(added) - promoted}."
