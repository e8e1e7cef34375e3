import pytest
from django.contrib.auth.models import Group

from agnus.access.permissions import ensure_curators
from agnus.models import AuditEvent
from agnus.repositories.connect import create_repository
from feedback.calibration.versions import in_force_for, most_specific
from tests.support.calibration import calibration

URL = "/api/v1/calibrations"


@pytest.fixture
def curator(client, django_user_model):
    user = django_user_model.objects.create_user("maintainer", is_staff=True)
    user.groups.add(Group.objects.get_or_create(name="Curators")[0])
    ensure_curators()
    client.force_login(user)
    return client


def test_pinning_takes_a_curator_and_is_audited(api, repository):
    url = f"{URL}/{calibration(repository).pk}"
    assert api().post(f"{url}/pin").status_code == 403
    assert api("curator").post(f"{url}/pin").json()["pinned"] is True
    assert api("admin").post(f"{url}/unpin").json()["pinned"] is False
    assert AuditEvent.objects.filter(kind__startswith="calibration_").count() == 2


def test_only_the_version_in_force_can_be_pinned(api, repository):
    old, _ = calibration(repository), calibration(repository)
    assert api("curator").post(f"{URL}/{old.pk}/pin").status_code == 409


def test_each_roll_back_goes_one_version_further(api, repository):
    calibration(repository, threshold=0.3)
    calibration(repository, threshold=0.35, status="rejected")
    calibration(repository, threshold=0.4)
    client, now, steps = api("curator"), calibration(repository, threshold=0.5).pk, []
    for _ in range(3):
        made = client.post(f"{URL}/{now}/rollback").json()
        now = made["id"]
        steps.append((made["version"], made["threshold"], made["pinned"]))
    assert steps == [(5, 0.4, True), (6, 0.3, True), (7, None, True)]
    assert client.post(f"{URL}/{now}/rollback").status_code == 409


def test_an_old_version_can_be_restored_but_no_rejected_one(api, repository):
    old, _ = calibration(repository, threshold=0.3), calibration(repository)
    client, rejected = api("curator"), calibration(repository, status="rejected")
    assert client.post(f"{URL}/{rejected.pk}/rollback").status_code == 400
    assert client.post(f"{URL}/{old.pk}/rollback").json()["threshold"] == 0.3


def test_the_plain_filter_covers_categories_and_hides_the_organisation(api, repository):
    calibration(repository.organisation), calibration(repository, category="style")
    api("curator").post(f"{URL}/{calibration(repository).pk}/rollback", {"plain": True})
    assert most_specific(in_force_for(repository), "style") is None


def test_a_limited_key_sees_only_its_repositories(api, repository):
    own, wide = calibration(repository), calibration(repository.organisation)
    other, client = calibration(create_repository("team/other")[0]), api("curator", [repository])
    assert [each["id"] for each in client.get(URL).json()["items"]] == [own.pk]
    for hidden in (wide.pk, other.pk, "x", 10**30):
        assert client.post(f"{URL}/{hidden}/pin").status_code == 404


def test_a_curator_reads_and_rolls_back_in_admin(curator, repository):
    row = calibration(repository, scorer={"intercept": 0, "weights": {"hedges": -1.5}})
    page = f"/admin/feedback/calibration/{row.pk}/change/"
    assert "team/project v1" in curator.get("/admin/feedback/calibration/").text
    assert "hedges" in curator.get(page).text
    click = {"action": "rollback", "status": "in_force"}
    assert "back to the plain filter." in curator.post(page, click, follow=True).text
    assert "has changed since" in curator.post(page, click, follow=True).text
    assert repository.calibrations.first().author == "maintainer"
