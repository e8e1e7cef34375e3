"""The states of a proposal, and what each means for its trial rule and its corrections.

The caller of each function here holds `lock_corpus`.
"""

from django.utils import timezone

from agnus.errors import Conflict
from agnus.jobs import enqueue
from feedback.models import Correction, Proposal
from rules.editing import change_rule, create_rule, locked
from rules.values import RuleContent, RuleStatus

ANALYSIS = "the analysis"
STALE = "This proposal is stale: its rule has changed since it was drafted."

Status = Proposal.Status

_ENDS = (Status.APPROVED, Status.AWAITING_MERGE, Status.DISMISSED, Status.STALE)
# From `backtesting` to `pending` is no decision, and the backtest itself makes that move.
_MOVES: dict[str, tuple[Status, ...]] = {
    Status.BACKTESTING: (Status.SHADOW, *_ENDS),
    Status.PENDING: (Status.BACKTESTING, Status.SHADOW, *_ENDS),
    Status.SHADOW: (Status.BACKTESTING, Status.PENDING, *_ENDS),
    Status.AWAITING_MERGE: (Status.APPROVED, Status.STALE),
    Status.DISMISSED: (Status.BACKTESTING,),
}
_CORRECTIONS: dict[str, str] = {
    Status.APPROVED: Correction.Status.APPROVED,
    Status.AWAITING_MERGE: Correction.Status.APPROVED,
    Status.DISMISSED: Correction.Status.DISMISSED,
}


def move(proposal: Proposal, status: str, author: str) -> None:
    """Saves it, with any edits, and brings what depends on its state in line."""
    if status != proposal.status and status not in _MOVES.get(proposal.status, ()):
        raise already(proposal)
    if proposal.status in Proposal.UNDECIDED and status in _CORRECTIONS:
        proposal.decided_by, proposal.decided_at = author, timezone.now()
    elif status in Proposal.UNDECIDED:
        proposal.decided_at = None
    proposal.status = status
    proposal.revision += 1
    if status == Status.STALE:
        # Its evidence may still call for a change to the rule as it is now.
        proposal.corrections.update(proposal=None, analysed=False, status=Correction.Status.PENDING)
    settle_corrections(proposal)
    # Saved before its trial rule changes, as that change is followed back to it.
    proposal.save()
    _align_trial(proposal, author)


def take_edits(proposal: Proposal, content: RuleContent) -> None:
    """Without saving. Its backtest goes, as that was of another rule."""
    stored = content.model_copy(update={"status": RuleStatus.ACTIVE}).model_dump(mode="json")
    if stored != proposal.content.model_dump(mode="json") | {"status": RuleStatus.ACTIVE}:
        proposal.stored_content, proposal.edited_at = stored, timezone.now()
        proposal.stored_backtest = None


def keep_open(proposal: Proposal, author: str, *, on_trial: bool) -> None:
    off_trial = Status.PENDING if proposal.stored_backtest else Status.BACKTESTING
    move(proposal, Status.SHADOW if on_trial else off_trial, author)
    if not proposal.stored_backtest:
        enqueue("backtest")


def settle_corrections(proposal: Proposal) -> None:
    """They share its fate. One that is dismissed on its own leaves it."""
    status = _CORRECTIONS.get(proposal.status, Correction.Status.PENDING)
    count = proposal.corrections.update(status=status)
    proposal.evidence_count = count + proposal.rejections.count() + len(proposal.quotes)


def already(proposal: Proposal) -> Conflict:
    if proposal.status == Status.STALE:
        return Conflict(STALE)
    by = f" by {proposal.decided_by}" if proposal.decided_by else ""
    return Conflict(f"This proposal is already {proposal.get_status_display().lower()}{by}.")


def cause_of(proposal: Proposal) -> str:
    return f"Proposal {proposal.pk}"


def _align_trial(proposal: Proposal, author: str) -> None:
    on_trial = proposal.status == Status.SHADOW
    if proposal.trial_rule:
        trial = locked(proposal.trial_rule)
        resting = RuleStatus.RETIRED if trial.status == RuleStatus.SHADOW else trial.status
        content = proposal.content.changed(status=RuleStatus.SHADOW if on_trial else resting)
        change_rule(trial, content, author=author, cause=f"{cause_of(proposal)}: {proposal.status}")
    elif on_trial:
        proposal.trial_rule = create_rule(
            proposal.content.changed(status=RuleStatus.SHADOW),
            organisation=proposal.organisation,
            repository=proposal.repository,
            author=author,
            cause=cause_of(proposal),
        )
        proposal.save(update_fields=["trial_rule"])
