from datetime import timedelta

import pytest
from django.utils import timezone

from agnus.models import Repository
from feedback.memory.suppressions import dismissed_signatures
from feedback.models import Judgement, Signal, Suppression
from feedback.signals.links import link_for
from tests.support.calibration import recalibrate
from tests.support.learning import settle, stored_finding, vote


def age(days):
    then = timezone.now() - timedelta(days=days)
    Signal.objects.update(given_at=then)
    Judgement.objects.update(judged_at=then)


@pytest.mark.parametrize(("days", "holds"), [(0, True), (80, True), (365, False), (36_500, False)])
def test_two_dismissals_suppress_until_they_are_old(repository, days, holds):
    rows = [vote(stored_finding(repository, severity="warning"), "rejected") for _ in range(2)]
    age(days)
    recalibrate()
    assert bool(dismissed_signatures(repository.pk, [rows[0].signature], 2)) is holds
    assert Suppression.objects.exists() is holds


def test_a_dismissal_halves_and_a_new_vote_renews_it(repository):
    row = vote(stored_finding(repository), "rejected")
    age(180)
    recalibrate()
    assert Judgement.objects.get().weight == pytest.approx(0.5, abs=0.001)
    vote(row, "rejected")
    assert Judgement.objects.get().weight == 1


def test_a_strangers_click_renews_nothing(client, repository):
    Repository.objects.update(private=False)
    row = settle(stored_finding(repository), "rejected")
    age(180)
    recalibrate()
    assert "signal recorded" in client.post(link_for(row.pk, "rejected")).text
    assert Judgement.objects.get().freshness == pytest.approx(0.5, abs=0.001)
    recalibrate()
    assert Judgement.objects.get().freshness == pytest.approx(0.5, abs=0.001)
