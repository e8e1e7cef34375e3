from dataclasses import replace

import pytest

from tests.chaos.audit import Harm, Seen, harms
from tests.chaos.changes import FIRST_REMARKS, SECOND_REMARKS
from tests.chaos.faults import FAULTS, plan

OLD, NEW = "a" * 40, "b" * 40
RESOLVED = [f"**Resolved** {remark}" for remark in FIRST_REMARKS]
SOUND = Seen(
    heads=[OLD, NEW],
    statuses={OLD: ["pending", "failure"], NEW: ["pending", "failure"]},
    reviews=[OLD, NEW],
    inline=[*RESOLVED, *SECOND_REMARKS],
    summaries=["Reviewed bbbbbbb"],
    attempts={OLD: 1, NEW: 1},
)
ERROR = {OLD: [], NEW: ["pending", "error"]}


@pytest.mark.parametrize(
    ("doctored", "expected"),
    [
        ({}, []),
        ({"inline": RESOLVED}, [Harm.LOST]),
        ({"summaries": []}, [Harm.LOST]),
        ({"statuses": ERROR}, [Harm.LOST]),
        ({"inline": [*SOUND.inline, *SECOND_REMARKS]}, [Harm.DOUBLED]),
        ({"reviews": [OLD, NEW, NEW]}, [Harm.DOUBLED]),
        ({"summaries": SOUND.summaries * 3}, [Harm.DOUBLED] * 2),
        ({"statuses": SOUND.statuses | {OLD: ["failure", "pending"]}}, [Harm.PENDING]),
        ({"reviews": [NEW, OLD]}, [Harm.STALE]),
        ({"summaries": ["Reviewed aaaaaaa"]}, [Harm.STALE]),
        ({"inline": [*FIRST_REMARKS, *SECOND_REMARKS]}, [Harm.STALE]),
        ({"statuses": SOUND.statuses | {NEW: ["pending", "pending", "failure"]}}, [Harm.TWICE]),
        ({"poisonous": True, "failed": True, "statuses": ERROR}, []),
        ({"poisonous": True, "failed": True}, [Harm.UNENDED]),
        ({"poisonous": True, "statuses": ERROR}, [Harm.UNENDED]),
    ],
)
def test_each_harm_is_counted(doctored, expected):
    assert [harm for harm, _ in harms(replace(SOUND, **doctored))] == expected


def test_a_seed_gives_one_plan_with_every_fault():
    assert plan(FAULTS, 50, seed=1) == plan(FAULTS, 50, seed=1) != plan(FAULTS, 50, seed=2)
    assert {each.fault for each in plan(FAULTS, 50, seed=1)} == set(FAULTS)
