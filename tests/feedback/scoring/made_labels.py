"""Made-up labels."""

from datetime import UTC, datetime, timedelta
from itertools import count

from feedback.scoring.values import Label, Outcome

_numbers = count(1)


def label(outcome="accepted", **fields):
    """Each is later than the last, on a pull request of its own."""
    number = next(_numbers)
    usual = {
        "id": f"comment-{number}",
        "repository": "team/project",
        "pr_number": number,
        "created_at": datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number),
        "description": "The loop skips the last element.",
    }
    return Label(outcome=Outcome(outcome), **usual | fields)


def labels(times, outcome="accepted", **fields):
    return [label(outcome, **fields) for _ in range(times)]


def taste(pairs, *, likes, dislikes, **fields):
    """Accepted and rejected comments in turn, told apart by the fields given for each."""
    sides = (("accepted", likes), ("rejected", dislikes))
    return [label(outcome, **own, **fields) for _ in range(pairs) for outcome, own in sides]
