"""Whether a review missed a bug, held its finding back, or was overruled."""

from agnus.vocabulary import Category, Severity
from feedback.escapes.reviewed import Suspects
from feedback.models import EscapedBug
from reviews.core.finding import Reason, by_importance
from reviews.core.identity import found_again
from reviews.core.result import Verdict
from reviews.models import StoredFinding

Kind = EscapedBug.Kind
State = StoredFinding.State


def explain(suspects: Suspects) -> tuple[Kind, str, StoredFinding | None]:
    """The kind, its reason, and the finding that named those lines."""
    review, rows = suspects.review, _findings_there(suspects)
    overrides = suspects.pull.overrides.filter(head_sha=review.head_sha)
    overridden = review.verdict != Verdict.PASS and overrides.exists()
    if posted := next((row for row in rows if row.shown and row.state == State.OPEN), None):
        if posted.dismissed_by:
            return Kind.OVERRULED, "dismissed", posted
        return Kind.OVERRULED, "overridden" if overridden else "ignored", posted
    if rows:  # one with no reason was found in silent mode
        return Kind.HELD_BACK, rows[0].reason or "not_posted", rows[0]
    return (Kind.OVERRULED, "overridden", None) if overridden else (Kind.MISSED, "", None)


def _findings_there(suspects: Suspects) -> list[StoredFinding]:
    """Those that could have named the bug, the most severe first."""
    rows = (
        suspects.pull.findings.exclude(state=State.RESOLVED)
        .exclude(severity=Severity.INFO)
        .exclude(category__in=[Category.STYLE, Category.TESTING])
    )
    # One that an earlier push suppressed still has the line that it had then.
    sought = ((row, found_again(row.finding, suspects.listings)) for row in rows)
    standing = {row: found.finding for row, found in sought if found.intact}
    there = {
        row
        for row, at in standing.items()
        if any(
            at.file == file and at.line <= line <= at.last_line for file, line in suspects.places
        )
    }
    # A duplicate was said by the finding that it repeats, which may stand a line away.
    repeats = [standing[row] for row in there if row.reason == Reason.DUPLICATE]
    there |= {row for row, at in standing.items() if any(at.overlaps(r, slack=1) for r in repeats)}
    originals = (row for row in there if row.reason != Reason.DUPLICATE)
    return sorted(originals, key=lambda row: by_importance(standing[row]))
