import pytest

from feedback.scoring.comparison import compare
from feedback.scoring.thresholds import choose_threshold
from feedback.scoring.values import Scored
from tests.feedback.scoring.made_labels import label, labels


def at(score, times, outcome="accepted", **fields):
    return [Scored(label=each, score=score) for each in labels(times, outcome, **fields)]


def test_the_lowest_threshold_within_the_bound_is_chosen():
    choice = choose_threshold(
        at(0.9, 97) + at(0.6, 2, "rejected") + at(0.5, 1) + at(0.2, 9, "rejected")
    )
    assert (choice.threshold, choice.false_positive_rate) == (0.5, 0.02)
    assert choice.reason.startswith("Both bounds hold")


def test_ignored_findings_are_reported_apart():
    choice = choose_threshold(at(0.9, 30) + at(0.1, 10, "ignored"))
    assert (choice.posted_share, choice.false_positive_rate, choice.ignored_share) == (1, 0, 0.25)


def test_recall_comes_first_when_both_cannot_hold():
    choice = choose_threshold(
        at(0.9, 80) + at(0.5, 20, "rejected") + at(0.4, 20) + at(0.1, 20, "rejected")
    )
    assert (choice.threshold, choice.recall) == (0.4, 1)
    assert choice.reason.startswith("No threshold gives both")
    assert "recall comes first" in choice.reason


@pytest.mark.parametrize(("fields", "threshold"), [({}, 0.9), ({"weight": 20}, 0.1)])
def test_an_accepted_near_miss_holds_the_threshold_down(fields, threshold):
    scored = at(0.9, 150) + at(0.5, 20, "rejected") + at(0.1, 1, **fields)
    assert choose_threshold(scored).threshold == threshold


def test_the_curve_is_thinned_and_the_bins_hold_every_label():
    scored = [
        Scored(label=label("accepted" if n >= 500 else "rejected"), score=n / 1000)
        for n in range(1001)
    ]
    choice = choose_threshold(scored)
    assert 50 <= len(choice.curve) <= 51
    assert choice.threshold in [point.threshold for point in choice.curve]
    assert [each.observed for each in choice.bins] == [0] * 5 + [1] * 5
    assert sum(each.count for each in choice.bins) == 1001


def compared(*groups):
    """Each group is: whether the candidate posts it, whether the current one does, its labels."""
    rows = [(new, old, each) for new, old, group in groups for each in group]
    return compare(*zip(*rows, strict=True))


@pytest.mark.parametrize(("spared", "better"), [(0, False), (1, False), (15, True)])
def test_a_gain_must_be_beyond_noise(spared, better):
    both = labels(40) + labels(20, "rejected")
    assert compared((True, True, both), (False, True, labels(spared, "rejected"))).better is better


def test_a_gain_on_one_pull_request_is_noise():
    spared = labels(15, "rejected", pr_number=0)
    assert not compared((True, True, labels(40)), (False, True, spared)).better


def test_few_labels_promote_nothing():
    comparison = compared((True, True, labels(12)), (False, True, labels(12, "rejected")))
    assert (comparison.better, comparison.reason[:20]) == (False, "Too few newer labels")


def test_precision_does_not_buy_lost_findings():
    lost = labels(10) + labels(30, "rejected")
    assert not compared((True, True, labels(40)), (False, True, lost)).better


def test_a_calibration_that_has_lost_recall_gives_way_to_a_less_precise_one():
    near_misses = labels(6, weight=20) + labels(2, "rejected", weight=20)
    assert compared((True, True, labels(40)), (True, False, near_misses)).better
