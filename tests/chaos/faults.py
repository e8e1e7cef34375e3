"""The faults, and when in a run each is due."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.chaos import effects
from tests.chaos.forges import Stage

CREATIONS = (Stage.REVIEW, Stage.SUMMARY)
WRITES = (Stage.PENDING, *CREATIONS, Stage.EDIT, Stage.VERDICT)
API = (Stage.READ, *WRITES)
# The rest of the reviews are there for faults that missed, and have to try again.
SHARE_WITH_FAULTS = 0.6
RARE, SELDOM, OFTEN = 500, 160, 35


@dataclass(frozen=True)
class Fault:
    name: str
    # A pull request suffers one fault of a family, so that it never runs out of retries by design.
    family: str
    effect: Callable
    stages: tuple  # it strikes at one of them
    once_in: int  # reviews
    in_short_form: bool = False


def _kill(when, stage, effect, *, short=False):
    return Fault(f"kill -9 {when} the {stage}", "kill", effect, (stage,), SELDOM, short)


FAULTS = (
    _kill("at", Stage.READ, effects.kill_before),
    _kill("after", Stage.PENDING, effects.kill_after),
    _kill("during", Stage.FETCH, effects.kill_before),
    _kill("during", Stage.MODEL, effects.kill_before),
    _kill("before", Stage.REVIEW, effects.kill_before),
    _kill("after", Stage.REVIEW, effects.kill_after, short=True),
    _kill("after", Stage.SUMMARY, effects.kill_after, short=True),
    _kill("after", Stage.EDIT, effects.kill_after),
    _kill("after", Stage.VERDICT, effects.kill_after),
    Fault("a job that always kills", "alone", effects.poison, (Stage.MODEL,), RARE, True),
    Fault("SIGTERM during the model call", "alone", effects.drain, (Stage.MODEL,), SELDOM, True),
    Fault("Redis emptied", "webhook", effects.empty_redis, (Stage.WEBHOOK,), SELDOM, True),
    Fault("Redis restarted", "webhook", effects.restart_redis, (Stage.WEBHOOK,), SELDOM),
    Fault("PostgreSQL restarted", "kill", effects.restart_postgres, WRITES, SELDOM, True),
    Fault("webhook duplicated", "webhook", effects.duplicate, (Stage.WEBHOOK,), OFTEN, True),
    Fault("webhooks reordered", "push", effects.reorder, (Stage.WEBHOOK,), OFTEN, True),
    Fault("webhook dropped", "alone", effects.drop, (Stage.WEBHOOK,), OFTEN, True),
    Fault("push, its webhook dropped", "push", effects.push_unannounced, (Stage.VERDICT,), OFTEN),
    Fault("push during the model call", "push", effects.overtake, (Stage.MODEL,), OFTEN),
    Fault("push during posting", "push", effects.overtake, CREATIONS, OFTEN),
    Fault("push after the verdict", "push", effects.push_afterwards, (Stage.VERDICT,), OFTEN),
    Fault("forge: 429", "forge", effects.limit, API, OFTEN, True),
    Fault("forge: 500", "forge", effects.fail_before, (*API, Stage.FETCH), OFTEN),
    Fault("forge: 500 after the write", "forge", effects.fail_after, WRITES, OFTEN),
    Fault("forge: 500 mid-review", "forge", effects.fail_midway, (Stage.REVIEW,), OFTEN, True),
    Fault("forge: 504, the write lands late", "alone", effects.land_late, CREATIONS, SELDOM),
    Fault("forge: hang", "forge", effects.hang_before, API, SELDOM),
    Fault("forge: hang after the write", "forge", effects.hang_after, WRITES, SELDOM),
    Fault("forge: cut reply", "forge", effects.cut, (*API, Stage.FETCH), OFTEN),
    Fault("model: 429", "model", effects.limit, (Stage.MODEL,), OFTEN),
    Fault("model: 500", "model", effects.fail_before, (Stage.MODEL,), OFTEN, True),
    Fault("model: hang", "model", effects.hang_before, (Stage.MODEL,), SELDOM),
    Fault("model: cut reply", "model", effects.cut, (Stage.MODEL,), OFTEN, True),
)

# An answer is posted as a review, and a withdrawal then edits a comment and sets the status.
_ANSWERING = {Stage.WEBHOOK, Stage.READ, Stage.MODEL, Stage.REVIEW, Stage.EDIT}
FAULTS_OF_ANSWERS = tuple(
    replace(fault, stages=(Stage.REVIEW,) if Stage.REVIEW in fault.stages else fault.stages)
    for fault in FAULTS
    if _ANSWERING.intersection(fault.stages)
    and fault.family != "push"
    and fault.effect not in (effects.poison, effects.drain)
)


@dataclass(frozen=True)
class Planned:
    due: int  # once this many pull requests have been opened
    fault: Fault
    stage: Stage


def plan(faults, reviews, seed):
    """The seed settles what is due when. Which call meets it is up to the machine's timing."""
    chance = random.Random(seed)
    # An edit follows only a second push to a reviewed pull request, or a withdrawal.
    edits = faults is FAULTS_OF_ANSWERS or any(
        fault.effect is effects.push_afterwards for fault in faults
    )
    planned = [
        Planned(
            # Its recovery is the longest, so it comes first.
            0 if fault.effect is effects.poison else int(chance.random() * last),
            fault,
            chance.choice([stage for stage in fault.stages if edits or stage is not Stage.EDIT]),
        )
        for last in [reviews * SHARE_WITH_FAULTS]
        for fault in faults
        for _ in range(max(1, round(reviews / fault.once_in)))
    ]
    return sorted(planned, key=lambda each: each.due)
