"""The weekly job. A long run is a chain of jobs, so that a restart repeats only the last one."""

import time
from dataclasses import dataclass, field

from agnus.config import OperatorConfig, load_operator_config
from agnus.jobs import Lease, enqueue
from agnus.jobs.skips import Skipped
from agnus.models import Organisation, Repository
from agnus.vocabulary import counted
from feedback.calibration.labels import fade_dismissals
from feedback.calibration.recall_watch import watch
from feedback.calibration.routing_weights import weigh_variants
from feedback.models import Calibration

SLICE_SECONDS = 600


def recalibrate(lease: Lease, after_repository: int = 0, after_organisation: int = 0) -> str:
    lease.lock(lease.job.name)
    run, stop_at = _Run(config=load_operator_config()), time.monotonic() + SLICE_SECONDS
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
            return run.outcome("Another job goes on with the rest.")
        lease.confirm()
        with run.skipped.on_error(owner):
            run.update(owner)
        if isinstance(owner, Repository):
            after_repository = owner.pk
        else:
            after_organisation = owner.pk
    if not run.config.calibration.enabled:
        return run.outcome()
    return run.outcome(f"Weighed {counted(len(weigh_variants()), 'variant')}.")


@dataclass(kw_only=True)
class _Run:
    config: OperatorConfig
    statuses: list[str] = field(default_factory=list)  # of the versions that it added
    faded: int = 0
    fallen: list[Calibration] = field(default_factory=list)  # back to the plain filter
    skipped: Skipped = field(default_factory=Skipped)

    def update(self, owner: Repository | Organisation) -> None:
        from feedback.calibration import promotion

        settings = self.config.calibration
        if isinstance(owner, Repository):
            self.faded += fade_dismissals(owner, settings.half_life_days)
        if not settings.enabled:
            return
        self.fallen += watch(owner, settings.min_recall)
        if isinstance(owner, Repository):
            added = promotion.recalibrate_repository(owner, self.config)
        else:
            added = promotion.recalibrate_organisation(owner, self.config, self.skipped)
        self.statuses += [version.status for version in added]

    def outcome(self, *more: str) -> str:
        promoted = self.statuses.count(Calibration.Status.IN_FORCE)
        if not self.config.calibration.enabled:
            made = "Calibration is turned off."
        elif self.statuses:
            rejected = len(self.statuses) - promoted
            made = f"Promoted {counted(promoted, 'calibration')}, and rejected {rejected}."
        else:
            made = "No new calibration: too few labels, or nothing new."
        faded = f"{counted(self.faded, 'suppression')} faded."
        fallen = [each.reason for each in self.fallen]
        return "\n".join([" ".join([made, faded, *more]), *fallen, *self.skipped.lines])
