import random
from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from agnus.vocabulary import Severity
from feedback.scoring.evaluation import evaluate
from feedback.scoring.replay import Replayed, replay
from feedback.scoring.values import Outcome
from tests.feedback.scoring.made_labels import label, labels, taste

LIKES_FIXES = {"likes": {"has_fix": True}, "dislikes": {"has_fix": False}}
DISLIKES_FIXES = {"likes": {"has_fix": False}, "dislikes": {"has_fix": True}}


def test_everything_is_posted_until_the_labels_vouch_for_a_threshold():
    replayed = replay([*taste(120, **LIKES_FIXES), label("rejected", severity=Severity.ERROR)])
    assert not any(each.learned for each in replayed[:70])
    assert all(each.posted for each in replayed[:150])
    assert all(each.posted == each.label.accepted for each in replayed[200:-1])
    assert replayed[-1].posted  # a blocker


def test_no_judgement_depends_on_its_own_label_or_a_later_one():
    chance = random.Random(0)
    history = [
        label(chance.choice(list(Outcome)), pr_number=n // 5, rule_id=str(n % 3), vector=[1.0])
        for n in range(150)
    ]
    changed = history[:120] + [replace(each, outcome=Outcome.REJECTED) for each in history[120:]]
    ours, theirs = (
        [(each.score, each.posted) for each in replay(one)] for one in (history, changed)
    )
    assert ours[:125] == theirs[:125]
    assert ours[125:] != theirs[125:]


@pytest.mark.parametrize("scope", [{"repository": "team/other"}, {"category": "style"}])
def test_a_narrow_scope_borrows_until_it_has_enough_of_its_own(scope):
    replayed = replay(taste(150, **LIKES_FIXES) + taste(55, **DISLIKES_FIXES, **scope))
    assert replayed[300].score < 0.5 < replayed[301].score
    assert replayed[-2].score > 0.5 > replayed[-1].score


def judged(label, score):
    return Replayed(label=label, score=score, posted=score >= 0.5, learned=True)


def test_the_auc_agrees_with_scikit_learn_on_ties_and_weights():
    chance = random.Random(1)
    made = [label(chance.choice(list(Outcome)), weight=chance.choice([1, 20])) for _ in range(80)]
    scores = [chance.randrange(5) / 5 for _ in made]
    result = evaluate(list(map(judged, made, scores)))
    expected = roc_auc_score(
        [each.accepted for each in made], scores, sample_weight=[each.weight for each in made]
    )
    assert result.auc == pytest.approx(expected)
    assert result.intervals["auc"][0] < expected < result.intervals["auc"][1]


def test_telling_repositories_apart_is_no_skill_within_one():
    keen = [judged(each, 0.9) for each in labels(9) + labels(1, "rejected")]
    cold = labels(1, repository="a/b") + labels(9, "rejected", repository="a/b")
    result = evaluate(keen + [judged(each, 0.1) for each in cold])
    assert (result.auc, result.within_repository_auc) == pytest.approx((0.9, 0.5))
    assert (result.precision, result.recall, result.posted_share) == (0.9, 0.9, 0.5)
    assert result.posting_everything.precision == result.base_rate == 0.5


@pytest.mark.parametrize("outcome", Outcome)
def test_one_sided_labels_have_no_auc(outcome):
    result = evaluate(replay(labels(3, outcome)))
    assert (result.auc, result.intervals["auc"], result.posted_share) == (None, None, 1)
