"""What is learned from regulated data goes only where that data may."""

import pytest
import yaml

from agnus.jobs import enqueue
from feedback.corrections.intake import submit_correction
from feedback.models import Embedding, Proposal
from reviews.models import StoredFinding
from tests.support.model import ModelServer
from tests.support.repository import diff_between
from tests.support.reviewer import remark
from tests.support.submissions import submit

DRAFT = {"analysis_type": "new_rule", "statement": "Never print a visit.", "confidence": 0.9}
CLINIC = diff_between({}, {"clinic/visits.py": "print('visit')\n"})


@pytest.fixture
def covered(service, model, monkeypatch, tmp_path):
    """An endpoint with a BAA. `model`, which comes first and makes the embeddings, has none."""
    with ModelServer() as server:
        config = {
            "endpoints": [
                {"name": "open", "base_url": model.url, "model": "m"},
                {"name": "covered", "base_url": server.url, "model": "m", "baa": True},
            ],
            "embeddings": {"base_url": model.url, "model": "e"},
            "compliance": {"hipaa": {"baa_required": True}, "paths": {"phi": ["clinic/"]}},
        }
        (path := tmp_path / "config.yml").write_text(yaml.safe_dump(config))
        monkeypatch.setenv("AGNUS_CONFIG", str(path))
        yield server


def test_analysis_and_its_backtest_keep_to_the_allowed_endpoint(
    service, model, covered, api, repository
):
    submit(api(), repository, CLINIC)
    sides = {"original_diff": "print(visit)", "corrected_diff": "audit(visit)"}
    submit_correction(**sides, sent_by="ci", repository=repository, file_paths=["clinic/visits.py"])
    service.work()
    covered.script(DRAFT)
    enqueue("analyse-corrections")
    service.work()
    proposal = Proposal.objects.get()
    assert (model.requests, model.embedded, len(covered.requests)) == ([], [], 3)
    assert (proposal.content.tags, proposal.backtest.method) == (("data:phi",), "sample")


def test_a_comment_on_health_data_is_not_sent_to_be_embedded(
    service, model, covered, api, repository
):
    for path, server in (("clinic/a.js", covered), ("shop/a.js", model)):
        server.reply([remark(path, 1, f"Close the file in {path}.")])
        submit(api(), repository, diff_between({}, {path: "open();\n"}))
    service.work()
    for row in StoredFinding.objects.all():
        api("curator").post(f"/api/v1/findings/{row.pk}/feedback", {"signal": "accepted"})
    service.work()
    assert {each.judgement.finding.file for each in Embedding.objects.all()} == {"shop/a.js"}
    assert "clinic" not in "".join(model.embedded)
