"""What went wrong, judged by what the forge holds once all has gone quiet."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from tests.chaos.changes import ANSWER, FIRST_REMARKS, SECOND_REMARKS


class Harm(StrEnum):
    LOST = "reviews lost"
    UNANSWERED = "answers or withdrawals lost"
    DOUBLED = "comments, reviews, summaries or answers doubled"
    PENDING = "statuses left pending"
    STALE = "stale reviews over newer ones"
    TWICE = "jobs run twice"
    UNENDED = "killing jobs not ended as failed"


@dataclass(frozen=True, kw_only=True)
class Seen:
    """One pull request. Its lists are oldest first."""

    heads: list
    statuses: dict  # the states that each head was given
    reviews: list  # the head of each
    inline: list  # bodies
    summaries: list
    attempts: dict  # how often, by the database, each head's review jobs were started
    poisonous: bool = False
    failed: bool = False  # by the database
    error_state: str = "error"


def look_at(forge, change, attempts, failed_heads):
    repository, number = change.repository, change.number
    reviews = sorted(repository.reviews(number), key=lambda each: each["id"])
    return Seen(
        heads=change.pushed,
        statuses={head: forge.states(repository, head) for head in change.pushed},
        reviews=[each["commit_id"] for each in reviews],
        inline=forge.inline(repository, number),
        summaries=[each["body"] for each in repository.comments(number)],
        attempts={head: attempts.get(head, 0) for head in change.pushed},
        poisonous=change.poisonous,
        failed=change.pushed[-1] in failed_heads,
        error_state=forge.error_state,
    )


def harms(seen):
    """Each harm, with a few words on it."""
    for head, states in seen.statuses.items():
        if states[-1:] == ["pending"]:
            yield Harm.PENDING, f"on {head[:7]}"
        # Each run of a review job begins by setting it.
        if states.count("pending") > seen.attempts[head]:
            yield Harm.TWICE, f"{states} on {head[:7]} from {seen.attempts[head]} attempt(s)"
    yield from _doubled(seen)
    state = seen.statuses[seen.heads[-1]][-1:]
    if not seen.poisonous:
        yield from _missing(seen, state)
        yield from _stale(seen)
    elif state != [seen.error_state] or not seen.failed:
        yield Harm.UNENDED, f"its status is {state}"


def _doubled(seen):
    counts = Counter(f"review of {head[:7]}" for head in seen.reviews)
    counts["summary"] = len(seen.summaries)
    for remark in FIRST_REMARKS + SECOND_REMARKS:
        counts[remark] = sum(remark in body for body in seen.inline)
    for what, count in counts.items():
        yield from [(Harm.DOUBLED, what)] * (count - 1)


def _missing(seen, state):
    remarks = SECOND_REMARKS if len(seen.heads) > 1 else FIRST_REMARKS
    missing = [remark for remark in remarks if remark not in "".join(seen.inline)]
    if missing or state != ["failure"] or not seen.summaries:
        yield Harm.LOST, f"status {state}, {len(seen.summaries)} summaries, missing {missing}"


def _stale(seen):
    *older, last = seen.heads
    if last not in seen.reviews or not older:
        return
    if seen.reviews[-1] != last:
        yield Harm.STALE, "the older head's review came last"
    if any(re.search(rf"Reviewed {older[0][:7]}", body) for body in seen.summaries):
        yield Harm.STALE, "the summary is the older head's"
    mended = [body for body in seen.inline if any(remark in body for remark in FIRST_REMARKS)]
    if not all("**Resolved**" in body for body in mended):
        yield Harm.STALE, "a mended finding stands"


def harms_to_answer(change):
    """Its one reply is to have one answer, in the thread. Every other one withdraws a finding."""
    repository, number = change.repository, change.number
    inline = [each["body"] for each in repository.inline_comments(number)]
    elsewhere = [each["body"] for each in repository.comments(number)]
    answers = sum(ANSWER in body for body in [*inline, *elsewhere])
    yield from [(Harm.DOUBLED, "answer")] * (answers - 1)
    if not any(ANSWER in body for body in inline):
        yield Harm.UNANSWERED, "no answer in the thread"
    if (withdrawn := sum("**Dismissed**" in body for body in inline)) != change.index % 2:
        yield Harm.UNANSWERED, f"{withdrawn} findings are withdrawn"
