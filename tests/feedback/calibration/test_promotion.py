import pytest

from agnus.models import Job
from agnus.repositories.connect import create_repository
from feedback.calibration import job
from feedback.calibration.labels import recent_labels
from feedback.calibration.versions import in_force_for, most_specific
from feedback.models import Calibration, Judgement
from tests.bench.simulation import figures, simulate
from tests.support.calibration import calibration, labelled_history, recalibrate
from tests.support.submissions import run_jobs

TASTES = {"logic": "accepted", "style": "rejected"}


def test_a_clear_taste_is_learned_once(repository):
    labelled_history(repository, TASTES)
    assert "Promoted 2" in recalibrate()
    learned = repository.calibrations.get()
    assert (learned.status, learned.sample_size, learned.judged_on) == ("in_force", 200, 60)
    assert (learned.precision, learned.recall) == (1, 1)
    assert 0.9 < learned.recall_bound < 0.92
    assert learned.scorer["weights"]["category:style"] < 0 < len(learned.curve)
    assert "Promoted 0 calibrations, and rejected 2" in recalibrate()
    assert "No new calibration" in recalibrate()


def test_a_new_repository_falls_back_on_its_own_organisation(repository):
    labelled_history(repository, TASTES)
    recalibrate()
    sibling, stranger = (create_repository(name)[0] for name in ("team/new", "others/new"))
    assert most_specific(in_force_for(sibling), "style").scope == "team"
    assert in_force_for(stranger) == []


def test_thin_data_changes_nothing(repository):
    labelled_history(repository, TASTES, pulls=10)
    assert "too few labels" in recalibrate()
    assert in_force_for(repository) == []


def test_a_taste_that_few_labels_vouch_for_holds_nothing_back(repository):
    labelled_history(repository, TASTES, pulls=60)
    recalibrate()
    assert in_force_for(repository) == []
    assert "Too few accepted findings" in repository.calibrations.get().reason


def test_a_candidate_with_no_gain_is_kept_with_its_reason(repository):
    labelled_history(repository, {"logic": "accepted", "style": "ignored"})
    recalibrate()
    (rejected,) = repository.calibrations.all()
    assert rejected.status == "rejected"
    assert "no gain" in rejected.reason


def test_labels_that_may_not_teach_are_left_out(repository):
    labelled_history(repository, {**TASTES, "testing": "rejected"}, pulls=1)
    labelled_history(repository, {"security": "rejected"}, pulls=1, severity="critical")
    Judgement.objects.filter(finding__category="style").update(lesson="")
    Judgement.objects.filter(finding__category="testing").update(lifted=True)
    assert [label.category for label in recent_labels(repository, "none")] == ["logic"]


def test_only_the_latest_pull_requests_count(repository):
    labelled_history(repository, {"style": "rejected"}, pulls=3)
    labelled_history(repository, {"logic": "accepted"}, pulls=500)
    assert [label.category for label in recent_labels(repository, "none")] == ["logic"] * 500


def test_a_pinned_version_stays(repository):
    pinned = calibration(repository, score=0.9, threshold=0.6, pinned=True)
    labelled_history(repository, TASTES)
    recalibrate()
    assert most_specific(in_force_for(repository), "style") == pinned
    assert repository.calibrations.first().reason.startswith("team/project v1 is pinned.")


@pytest.mark.parametrize(("last", "between"), [(0.05, (0.149, 0.151)), (0.99, (0.5, 0.88))])
def test_a_threshold_rises_by_a_step_and_falls_at_once(repository, last, between):
    calibration(repository, score=0.1, threshold=last)
    labelled_history(repository, TASTES)
    recalibrate()
    assert between[0] < repository.calibrations.first().threshold < between[1]


def test_a_simulated_team_loses_nothing_to_its_first_weeks_of_labels(repository):
    remarks = simulate(repository, 1, weeks=2, pulls=25, change_after=2, voted=0.8)
    assert figures(remarks, "calibrated") == figures(remarks, "plain")


def in_force():
    return sorted(each.scope for each in Calibration.objects.filter(status="in_force"))


def test_one_bad_repository_stops_neither_the_next_nor_its_organisation(repository):
    for each in (repository, create_repository("team/sound")[0]):
        labelled_history(each, TASTES)
    repository.reviews.update(stored_settings={"precision_threshold": "high"})
    assert "team/project was skipped" in recalibrate()
    assert in_force() == ["team", "team/sound"]


def test_a_long_run_goes_on_in_further_jobs(transactional_db, repository, monkeypatch):
    monkeypatch.setattr(job, "SLICE_SECONDS", 0)
    for each in (repository, create_repository("team/second")[0]):
        labelled_history(each, TASTES)
    assert "Another job goes on" in recalibrate()
    assert in_force() == ["team/project"]
    run_jobs()
    run_jobs()
    assert in_force() == ["team", "team/project", "team/second"]
    assert [job.state for job in Job.objects.all()] == ["done"] * 3
