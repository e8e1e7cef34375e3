import random

import pytest

from feedback.scoring.thresholds import choose_threshold, recall_bounds
from feedback.scoring.values import Scored
from tests.feedback.scoring.made_labels import label
from tests.feedback.scoring.test_thresholds import at

JUNK = at(0.1, 40, "rejected")


@pytest.mark.parametrize(("accepted", "threshold"), [(0, 0), (20, 0), (30, 0.9)])
def test_nothing_is_held_back_until_enough_findings_were_accepted(accepted, threshold):
    choice = choose_threshold(at(0.9, accepted) + JUNK)
    assert (choice.threshold, choice.recall_bound is None) == (threshold, not threshold)


def test_many_comments_on_few_pull_requests_are_little_evidence():
    crowded = [each for pull in range(6) for each in at(0.9, 50, pr_number=-pull)]
    assert choose_threshold(crowded + JUNK).threshold == 0


def test_a_recall_that_is_only_just_met_is_not_enough():
    scored = at(0.9, 92) + at(0.5, 40, "rejected") + at(0.3, 8) + JUNK
    assert choose_threshold(scored).threshold == 0.3


def test_a_few_rejected_near_misses_do_not_vouch_for_the_many_that_they_stand_for():
    assert recall_bounds(at(0.9, 100) + at(0.1, 2, "rejected", weight=20))[0.9] < 0.7


@pytest.mark.parametrize("together", [1, 5])
def test_the_promised_recall_holds_on_comments_to_come(together):
    chance, broken = random.Random(0), 0
    pulls = [[label(pr_number=pull) for _ in range(together)] for pull in range(60)]
    for _ in range(100):
        # Scores are uniform, so a threshold of t loses that share.
        scored = [
            Scored(label=each, score=score)
            for pull in pulls
            for score in [chance.random()]
            for each in pull
        ]
        broken += max(at for at, bound in recall_bounds(scored).items() if bound >= 0.9) > 0.1
    assert broken <= 5
