import json
from dataclasses import replace

import pytest

from agnus.config import OperatorConfig, ReviewSettings
from agnus.gateway import Gateway
from feedback.calibration.labels import recent_labels
from feedback.calibration.versions import in_force_for, most_specific
from feedback.experience import TeamExperience
from reviews.core.finding import Finding
from reviews.models import StoredFinding
from reviews.pipeline.arbitrate.threshold import wins_its_lot
from tests.support.calibration import calibration
from tests.support.learning import stored_finding, vote
from tests.support.pull import BUGGY, app, finding

MANY = {"app.py": app(**{f"line_{n}": f"line_1 / {n}" for n in range(2, 22)})}


def remark(**fields):
    return finding(severity="warning", **fields)


def remarks():
    return [remark(line=n, description=f"Fault {n}.") for n in range(2, 22)]


def estimates(repository, **fields):
    embedder = Gateway(OperatorConfig()).embedder
    stored = stored_finding(repository, severity="warning", **fields).finding
    return lambda: TeamExperience(repository, ReviewSettings(), embedder).estimates([stored], {})


def test_the_score_decides_in_place_of_the_confidence(team):
    calibration(team.repository, score=0.1, threshold=0.6)
    calibration(team.repository, score=0.8, threshold=0.6, category="style")
    report = team.review(remark(), remark(line=3, category="style", confidence=0.6))
    (posted,), (held,) = report["findings"], report["suppressed"]
    assert (posted["category"], posted["score"]) == ("style", pytest.approx(0.8))
    assert held["detail"] == (
        "Calibrated score 0.100 is below the threshold of 0.600 (team/project v1)."
    )
    assert report["receipt"]["calibrations"] == ["team/project (style) v1", "team/project v1"]
    assert StoredFinding.objects.get(pk=held["id"]).score == pytest.approx(0.1)


def test_a_protected_finding_keeps_the_plain_filter(team):
    calibration(team.repository, score=0.01, threshold=0.9)
    grave = {"severity": "critical", "category": "security"}
    report = team.review(finding(**grave), finding(line=9, confidence=0.4, **grave))
    assert [(each["line"], each["score"]) for each in report["findings"]] == [(2, None)]


def test_no_score_hides_a_blocker(team):
    calibration(team.repository, score=0.01, threshold=0.9)
    report = team.review(finding())
    assert (report["verdict"], report["findings"][0]["score"]) == ("fail", None)


def test_a_check_is_never_scored(team):
    calibration(team.repository, score=0.01, threshold=0.9)
    report = team.review(remark(), files=BUGGY | {"new.py": "print(missing)\n"})
    assert [each["rule_id"] for each in report["findings"]] == ["F821"]


def test_turned_off_it_is_the_plain_filter(team, tmp_path):
    calibration(team.repository, score=0.01, threshold=0.9)
    config = {"calibration": {"enabled": False}, "embeddings": {"enabled": False}}
    (tmp_path / "agnus.yml").write_text(json.dumps(config))
    assert team.review(remark())["findings"]


def test_near_misses_are_drawn_alike_and_weigh_more(team, tmp_path):
    calibration(team.repository, score=0.5, threshold=0.6)
    config = {"calibration": {"exploration": 0.25}, "embeddings": {"enabled": False}}
    (tmp_path / "agnus.yml").write_text(json.dumps(config))
    first, again = (team.review(*remarks(), files=MANY) for _ in range(2))
    lines = [each["line"] for each in first["findings"]]
    assert lines
    assert lines == [each["line"] for each in again["findings"]]
    vote(StoredFinding.objects.get(pk=first["findings"][0]["id"]), "accepted")
    assert [label.weight for label in recent_labels(team.repository, "none")] == [4]


def test_even_the_lowest_score_has_a_chance(team):
    calibration(team.repository, score=0.1, threshold=0.6)
    assert team.review(remark())["suppressed"][0]["posting_probability"] == 0.05


def test_the_lot_is_won_as_often_as_it_says():
    miss = Finding(**finding(source="model"), posting_probability=0.05)
    wins = sum(wins_its_lot(replace(miss, fingerprint=str(n))) for n in range(10_000))
    assert 430 < wins < 570


def test_the_narrowest_calibration_decides(repository):
    wide = calibration(repository.organisation)
    assert most_specific(in_force_for(repository), "style") == wide
    own, narrow = calibration(repository), calibration(repository, category="style")
    assert most_specific(in_force_for(repository), "style") == narrow
    assert most_specific(in_force_for(repository), "logic") == own


def test_with_no_calibration_one_query_finds_that_out(repository, django_assert_num_queries):
    estimate = estimates(repository)
    with django_assert_num_queries(1):
        assert estimate() == {}


def test_the_records_of_signature_and_rule_move_the_score(repository):
    weights = {"signature_record": 1, "rule_record": 1}
    calibration(repository, scorer={"intercept": 0, "weights": weights})
    vote(stored_finding(repository, severity="warning", rule_id="names"), "accepted")
    (estimate,) = estimates(repository, rule_id="names")().values()
    assert estimate.score == pytest.approx(0.8)
