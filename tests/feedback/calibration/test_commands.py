import json

import pytest
from typer.testing import CliRunner

from agnus.errors import BadInput, TryLater
from feedback.scoring.rows import read_labels
from reviews.models import Review, StoredFinding
from tests.support.calibration import labelled_history
from tests.support.learning import vote
from tests.support.pull import finding
from workers.cli import app

NAMING = {"line": 9, "category": "style", "severity": "warning", "description": "A poor name."}


@pytest.fixture
def agnus(monkeypatch):
    monkeypatch.setattr("workers.runtime.startup.join_installation", lambda: None)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def judged(team):
    slow = finding(line=20, category="performance", description="This is quadratic.")
    team.review(finding(), finding(**NAMING), slow)
    for row in StoredFinding.objects.all():
        vote(row, "rejected" if row.category == "style" else "accepted")
    return team


def test_an_export_reads_back(agnus, repository, tmp_path):
    labelled_history(repository, {"logic": "accepted", "style": "ignored"}, 2)
    (file := tmp_path / "history.jsonl").write_text(
        agnus("export-history", "--since", "2020-01-01")
    )
    labels = read_labels(file)
    assert [each.outcome for each in labels] == ["accepted", "ignored"] * 2
    assert (len({each.pull for each in labels}), labels[0].siblings) == (2, 1)
    assert agnus("export-history", "--since", "2999-01-01") == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("export-history --since yesterday", "such as 2025-03-31"),
        ("export-history --repository team/none", "no repository named"),
        ("evaluate --variant other", "No endpoint is named 'other'"),
        ("evaluate --max-reviews 3", "go with --variant"),
    ],
)
def test_bad_input_is_named(agnus, db, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        agnus(*arguments.split())


def test_a_variant_is_judged_by_the_teams_verdicts(agnus, judged):
    new = finding(line=30, category="testing", description="No test covers it.")
    judged.model.reply([finding(description="Raises at once."), finding(**NAMING), new])
    trial = json.loads(agnus("evaluate", "--variant", "default", "--format", "json"))
    shares = {name: (x["precision"], x["recall"]) for name, x in trial["categories"].items()}
    assert shares == {
        "logic": (1, 1),
        "style": (0, None),
        "performance": (None, 0),
        "testing": (None, None),
    }
    assert (trial["overall"]["precision"], trial["overall"]["unmatched"]) == (0.5, 1)
    assert StoredFinding.objects.count() == 3
    assert "0.500" in agnus("evaluate", "--variant", "default").splitlines()[-3]


def test_a_variant_is_sent_nothing_past_its_budget_or_policy(agnus, judged, tmp_path):
    asked = len(judged.model.prompts)
    with pytest.raises(TryLater, match="budget"):
        agnus("evaluate", "--variant", "default", "--budget-tokens", "10")
    Review.objects.update(data_tags=["phi"])
    (tmp_path / "agnus.yml").write_text("compliance: {hipaa: {baa_required: true}}")
    with pytest.raises(TryLater, match="Policy"):
        agnus("evaluate", "--variant", "default")
    assert len(judged.model.prompts) == asked
