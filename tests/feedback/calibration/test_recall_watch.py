import pytest

from agnus.models import AuditEvent
from agnus.repositories.connect import create_repository
from feedback.calibration.recall_watch import watch
from feedback.calibration.versions import in_force_for, most_specific
from tests.support.calibration import calibration, labelled_history, recalibrate
from tests.support.learning import stored_finding, vote


def posted(repository, pulls, category="logic"):
    labelled_history(repository, {category: "accepted"}, pulls=pulls, score=0.9)


def near_misses(repository, times, value="accepted", **fields):
    miss = {"severity": "warning", "score": 0.1, "posting_probability": 0.05}
    for _ in range(times):
        vote(stored_finding(repository, **miss, **fields), value)


def deciding(repository, category="logic"):
    return most_specific(in_force_for(repository), category)


@pytest.mark.parametrize("pinned", [False, True])
def test_the_second_accepted_near_miss_brings_back_the_plain_filter(repository, pinned):
    learned = calibration(repository, pinned=pinned)
    posted(repository, 58)
    near_misses(repository, 1), near_misses(repository, 3, "rejected")
    assert deciding(repository) == learned
    near_misses(repository, 2)
    plain = repository.calibrations.first()
    assert (deciding(repository), plain.version, plain.pinned) == (None, 2, pinned)
    assert "recall at 59%" in plain.reason
    assert AuditEvent.objects.filter(kind="calibration_fell_back").count() == 1


def test_a_fall_back_shows_on_the_dashboard(repository, admin_client):
    calibration(repository)
    near_misses(repository, 2)
    assert "Fell back from team/project v1" in admin_client.get("/dashboard/calibration/").text


def test_losses_within_the_promise_change_nothing(repository):
    learned = calibration(repository)
    posted(repository, 50)
    labelled_history(repository, {"logic": "accepted"}, 2, score=0.1, posting_probability=0.5)
    assert (watch(repository, 0.9), deciding(repository)) == ([], learned)


def test_a_long_good_record_does_not_hide_a_drop(repository):
    calibration(repository)
    posted(repository, 400)
    near_misses(repository, 2)
    assert deciding(repository) is None


def test_a_version_answers_only_for_what_it_decided(repository):
    near_misses(repository, 2)
    whole, _ = calibration(repository), calibration(repository, category="style")
    near_misses(repository, 2, category="style")
    assert (deciding(repository), deciding(repository, "style")) == (whole, None)


def test_a_repository_leaves_an_organisations_version_that_fails_it(repository):
    wide, other = calibration(repository.organisation), create_repository("team/other")[0]
    labelled_history(repository, {"logic": "accepted"}, 2, score=0.1, posting_probability=0.5)
    posted(other, 90)
    watch(repository, 0.9)
    assert (deciding(repository), deciding(other)) == (None, wide)


def test_a_version_with_no_bound_opens_but_holds_nothing_back(repository, admin_client, api):
    old = calibration(repository, recall_bound=None, pinned=True)
    page = admin_client.get(f"/admin/feedback/calibration/{old.pk}/change/")
    assert (deciding(repository), "holds nothing back" in page.text) == (None, True)
    assert "Fell back from team/project v1" in recalibrate()
    assert api("curator").post(f"/api/v1/calibrations/{old.pk}/rollback").status_code == 400


def test_raising_min_recall_retires_a_version_that_cannot_promise_it(repository):
    calibration(repository.organisation, recall_bound=0.91)
    assert (len(watch(repository.organisation, 0.95)), deciding(repository)) == (1, None)
