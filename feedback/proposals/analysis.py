"""The hourly job that turns corrections and rejections into backtested proposals."""

import random

from agnus.jobs import Lease
from agnus.jobs.skips import Skipped
from agnus.models import Organisation, Repository
from agnus.vocabulary import counted
from feedback.models import Judgement, Outcome, Proposal
from feedback.proposals.backtests.job import backtest_waiting
from feedback.proposals.drafts import Drafter, is_out_of_time
from feedback.proposals.evidence import Ground
from feedback.proposals.from_corrections import read_corrections, unanalysed
from feedback.proposals.from_rejections import read_rejections
from feedback.proposals.rule_changes import find_stale
from rules.models import Rule

SHOWN_REASONS = 10

OUT_OF_TIME = "This run ran out of time before it reached every repository."
NO_REPOSITORY = (
    "Waiting: it names no repository, and there is no single organisation it can be for."
)


def analyse_corrections(lease: Lease) -> str:
    lease.lock(lease.job.name)
    skipped, notes = Skipped(), []
    find_stale(skipped)
    put_to_curators = Proposal.objects.exclude(status=Proposal.Status.DISMISSED)
    before = put_to_curators.count()
    reasons: set[str] = set()
    for ground in _grounds():
        if is_out_of_time(lease):
            notes.append(OUT_OF_TIME)
            break
        drafter = Drafter(lease, ground)
        with skipped.on_error(ground.repository or ground.organisation):
            reasons.update(read_rejections(drafter))
            read_corrections(drafter)
    backtest_waiting(lease)
    reasons.update(unanalysed().exclude(note="").values_list("note", flat=True)[:100])
    made = counted(max(put_to_curators.count() - before, 0), "new proposal")
    totals = f"{made}; {counted(unanalysed().count(), 'correction')} waiting."
    return "\n".join([" ".join([totals, *notes, *sorted(reasons)[:SHOWN_REASONS]]), *skipped.lines])


def _grounds() -> list[Ground]:
    """Shuffled, so that runs which are out of time do not always leave out the same ones."""
    rejected = Judgement.objects.filter(
        lesson=Outcome.REJECTED, finding__rule_id__in=Rule.objects.values("pk")
    )
    ids = {*unanalysed().values_list("repository", flat=True).order_by().distinct()}
    ids |= {*rejected.values_list("repository", flat=True).distinct()}
    repositories = Repository.objects.filter(pk__in=ids - {None}).select_related("organisation")
    grounds = [Ground.of(each) for each in repositories]
    if None in ids:
        organisations = list(Organisation.objects.all()[:2])
        if len(organisations) == 1:
            grounds.append(Ground(organisation=organisations[0], repository=None))
        else:
            unanalysed().filter(repository=None).update(note=NO_REPOSITORY)
    random.shuffle(grounds)
    return grounds
