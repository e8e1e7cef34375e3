from dataclasses import replace

import pytest

from feedback.scoring.records import in_time_order, records_in_order
from feedback.scoring.resemblance import NEIGHBOURS
from feedback.scoring.scorer import features
from feedback.scoring.values import Record
from tests.feedback.scoring.made_labels import label, labels


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("identifiers_in_hunk", {"description": "`total` is unset", "code": "return total"}),
        ("hedges", {"description": "This might perhaps break"}),
        ("has_fix", {"has_fix": True}),
        ("siblings", {"siblings": 3}),
        ("confidence", {"confidence": 0.9}),
        ("category:style", {"category": "style"}),
    ],
)
def test_a_trait_shows_in_its_feature(name, fields):
    assert features(label(**fields), Record())[name] > 0 == features(label(), Record()).get(name, 0)


def test_a_name_that_is_not_in_the_hunk_does_not_count():
    comment = label(description="`total` is unset", code="return subtotal")
    assert features(comment, Record())["identifiers_in_hunk"] == 0


def test_a_record_sums_earlier_outcomes_by_strength():
    history = [
        label(each, rule_id="F821", signature="s")
        for each in ("accepted", "rejected", "ignored", "accepted")
    ]
    assert records_in_order(history)[-1] == Record(
        rule_accepted=1, rule_rejected=1.25, signature_accepted=1, signature_rejected=1.25
    )


def test_comments_with_no_rule_share_no_record():
    assert records_in_order(labels(3))[-1] == Record()


def test_a_record_leaves_out_its_own_pull_request_later_ones_and_other_repositories():
    alike = {"rule_id": "F821", "vector": [1.0, 0.0]}
    history = [label(repository="team/other", **alike)]
    history += [label(pr_number=number, **alike) for number in (1, 2, 1)]
    records = records_in_order(history)
    assert [(each.rule_accepted, len(each.neighbours)) for each in records] == [
        (0, 0),
        (0, 0),
        (1, 1),
        (0, 0),
    ]


def test_the_nearest_neighbours_are_kept_and_tell_on_the_features():
    history = [label("rejected", vector=[1.0, 0.0]), *labels(80, vector=[0.0, 1.0])]
    history.append(label(vector=[1.0, 0.0]))
    record = records_in_order(history)[-1]
    known = features(history[-1], record)
    assert len(record.neighbours) == NEIGHBOURS
    assert (known["closest_rejected"], known["closest_accepted"]) == (1, 0)
    assert known["similar_record"] < 0


def test_missing_vectors_and_those_of_another_size_are_no_neighbours():
    history = [label(vector=[1.0]), label(), *labels(2, vector=[1.0, 0.0])]
    assert [len(each.neighbours) for each in records_in_order(history)] == [0, 0, 0, 1]


def test_time_decides_the_order_unless_one_is_missing():
    first, second = label(pr_number=9), label(pr_number=3)
    assert in_time_order([second, first]) == [first, second]
    assert in_time_order([first, replace(second, created_at=None)])[-1] == first
