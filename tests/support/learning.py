"""Findings to vote on, and a team whose diffs are reviewed by API.

team.judge("rejected"), team.judge("rejected")
assert team.review(finding())["suppressed"]
"""

import json
from dataclasses import asdict

import pytest

from feedback.models import Judgement, Signal
from feedback.signals.record import record_signal
from reviews.core.finding import Finding
from reviews.core.identity import signature
from reviews.models import Review, StoredFinding
from tests.support.pull import BUGGY, PROJECT, finding
from tests.support.repository import diff_between
from tests.support.submissions import run_jobs, submit


def stored_finding(repository, *, settings=None, **fields):
    """A posted finding, with a review of its own."""
    review = Review.objects.create(
        repository=repository, status="done", stored_settings=settings or {}
    )
    found = Finding(**finding(**{"source": "model", **fields}))
    values = asdict(found) | {"signature": signature(found), "state": "open", "shown": True}
    return StoredFinding.objects.create(repository=repository, review=review, **values)


def vote(row, value, reason=""):
    """As someone with write access."""
    by = {"source": Signal.Source.API, "authority": Signal.Authority.WRITER, "voter": "maintainer"}
    record_signal(row, value, reason=reason, **by)
    return row


def settle(row, value):
    """As at merge: `accepted` is fixed, and `rejected` is ignored."""
    record_signal(row, value, source=Signal.Source.MERGE, authority=Signal.Authority.OUTCOME)
    return row


def lesson(row):
    return Judgement.objects.filter(pk=row.pk).values_list("lesson", flat=True).first()


class Team:
    """Embeddings come from the scripted endpoint, where texts are close if they share words."""

    def __init__(self, repository, client, model, config):
        self.repository, self.client, self.model, self._config = repository, client, model, config
        self.configure()

    def configure(self, embedding_model="words", **defaults):
        embeddings = {"base_url": self.model.url, "model": embedding_model}
        self._config.write_text(json.dumps({"embeddings": embeddings, "defaults": defaults}))

    def judge(self, value, reason="", **fields):
        return vote(stored_finding(self.repository, **fields), value, reason)

    def review(self, *findings, files=BUGGY):
        """The report, once waiting jobs have run and the model has said these things."""
        run_jobs()
        self.model.reply(findings)
        review_id = submit(self.client, self.repository, diff_between(PROJECT, files))
        run_jobs()
        return self.client.get(f"/api/v1/reviews/{review_id}").json()


@pytest.fixture
def team(transactional_db, repository, api, model, monkeypatch, tmp_path):
    config = tmp_path / "agnus.yml"
    for name, value in {**model.env, "AGNUS_CONFIG": str(config)}.items():
        monkeypatch.setenv(name, value)
    return Team(repository, api(), model, config)


@pytest.fixture
def without_embeddings(monkeypatch):
    monkeypatch.setenv("AGNUS_EMBEDDING_MODEL", "off")
