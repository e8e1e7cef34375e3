"""Between the pipeline's values and the rows that outlast a review."""

from dataclasses import asdict

from django.db import transaction

from reviews.core.finding import Finding, Reason
from reviews.core.request import History
from reviews.core.result import Result
from reviews.models import PullRequest, Review, StoredFinding
from reviews.models.finding import FINDING_FIELDS

State, Comment = StoredFinding.State, StoredFinding.Comment
# Someone may have voted since the review began.
_UPDATED_FIELDS = [name for name in FINDING_FIELDS if name not in ("id", "dismissed_by")]


def history_of(pull: PullRequest) -> History:
    if not (pull.latest_review and (latest := pull.latest_review.result)):
        return History()
    rows = list(pull.findings.filter(reason__in=["", Reason.OVER_LIMIT]).order_by("created_at"))

    def in_state(state: str) -> tuple[Finding, ...]:
        return tuple(row.finding for row in rows if row.state == state)

    return History(
        coverage=latest.coverage,
        open=in_state(State.OPEN),
        resolved=in_state(State.RESOLVED),
        held_back=in_state(State.SUPPRESSED),
        overview=latest.overview,
        walkthrough=latest.walkthrough,
        tags=latest.tags,
    )


@transaction.atomic
def record(review: Review, result: Result) -> None:
    """Make the result the pull request's present state."""
    pull = None if review.dry_run else review.pull

    def row(finding: Finding, **values: object) -> StoredFinding:
        owners = {"repository": review.repository, "pull": pull, "review": review}
        return StoredFinding(**asdict(finding), **owners, **values)

    rows = [
        row(each, state=State.OPEN, comment=Comment.DUE if pull and each.inline else Comment.NONE)
        for each in result.findings
    ]
    for each in rows:
        # With no forge to post on, a finding is shown by being handed to the caller.
        each.shown = not review.pull_id and not review.dry_run
    rows += [
        row(each, state=State.RESOLVED, resolved_in=review.head_sha) for each in result.resolved
    ]
    rows += [
        row(each.finding, state=State.SUPPRESSED, reason=each.reason, detail=each.detail)
        for each in result.suppressed
    ]
    StoredFinding.objects.bulk_create(
        rows,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[*_UPDATED_FIELDS, "state", "resolved_in"],
    )
    review.update(recorded=True)
    if pull:
        pull.latest_review = review
        pull.save(update_fields=["latest_review"])
