"""A review that passes only because the agent hid a blocker must not turn the status green."""

from reviews.core.loop_state import Standing
from reviews.core.result import Result
from reviews.models import PullRequest
from reviews.models.loop import LoopStatus


def hides_a_blocker(pull: PullRequest, result: Result) -> bool:
    """Until someone asks for another review. A later push is not enough: it may be the agent's."""
    loop = pull.loops.first()
    if not loop or loop.status != LoopStatus.ESCALATED:
        return False
    silenced = (each for each in loop.state.blockers if each.standing is Standing.SILENCED)
    # One that only a comment silences is among the findings, and decides the verdict itself.
    if {each.finding.fingerprint for each in silenced} <= {f.fingerprint for f in result.findings}:
        return False
    last_round = loop.rounds.values_list("review__created_at", flat=True).latest("number")
    return not pull.reviews.filter(
        requested=True, dry_run=False, created_at__gt=last_round
    ).exists()
