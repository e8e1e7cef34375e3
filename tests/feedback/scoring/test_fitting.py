import random
import subprocess
import sys

import pytest

from feedback.scoring.fit import can_fit, fit_features
from feedback.scoring.scorer import Scorer, features
from feedback.scoring.values import Record
from tests.feedback.scoring.made_labels import label, labels, taste


def fit(labels):
    return fit_features(labels, [features(each, Record()) for each in labels])


def test_a_teams_taste_outweighs_the_self_score():
    liked, disliked = (
        {"category": "logic", "confidence": 0.7},
        {"category": "style", "confidence": 0.9},
    )
    scorer = fit(taste(40, likes=liked, dislikes=disliked))
    assert (
        scorer.score(label(**liked), Record())
        > 0.7
        > 0.3
        > scorer.score(label(**disliked), Record())
    )


@pytest.mark.parametrize(("accepted", "rejected"), [(0, 0), (20, 20), (100, 0), (5, 100)])
def test_thin_or_one_sided_data_gives_no_scorer(accepted, rejected):
    assert not can_fit(labels(accepted) + labels(rejected, "rejected"))


@pytest.mark.parametrize(
    ("outcome", "weight", "chance"),
    [("rejected", 1, 0.5), ("ignored", 1, 0.8), ("rejected", 4, 0.2)],
)
def test_silence_weighs_less_and_a_near_miss_more(outcome, weight, chance):
    scorer = fit(labels(30) + labels(30, outcome, weight=weight))
    assert scorer.score(label(), Record()) == pytest.approx(chance, abs=0.01)


def test_a_scorer_is_stored_as_json_and_survives_huge_weights():
    scorer = Scorer(intercept=0, weights={"has_fix": -1e9, "a feature of the past": 1})
    stored = Scorer.model_validate_json(scorer.model_dump_json())
    assert [stored.score(label(has_fix=fix), Record()) for fix in (False, True)] == [0.5, 0]


def test_scoring_loads_neither_scikit_learn_nor_django():
    code = "import sys, feedback.scoring.scorer; print({'sklearn', 'django'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("scale", [1, 50])
def test_the_fit_is_the_one_that_scikit_learn_finds(scale):
    from sklearn.linear_model import LogisticRegression

    chance = random.Random(1)
    rows = [{"a": chance.gauss(0, scale), "b": chance.random()} for _ in range(300)]
    made = [label("accepted" if row["a"] > row["b"] else "rejected") for row in rows]
    ours = fit_features(made, rows)
    theirs = LogisticRegression(C=0.1, tol=1e-10, max_iter=10_000).fit(
        [list(row.values()) for row in rows],
        [each.accepted for each in made],
        [each.outcome.strength for each in made],
    )
    expected = pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-3)
    assert [ours.intercept, *ours.weights.values()] == expected
