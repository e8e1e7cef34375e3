import pytest

from agnus.config import ReviewSettings
from agnus.models import AuditEvent, Organisation
from agnus.repositories.settings import config_for
from tests.support.pull import PROJECT, Pull, finding

URL = "/api/v1/organisations/team"


@pytest.fixture
def operators(tmp_path, monkeypatch):
    def write(text):
        (path := tmp_path / "agnus.yml").write_text(text)
        monkeypatch.setenv("AGNUS_CONFIG", str(path))

    return write


def test_each_level_wins_over_the_one_above_unless_that_is_locked(repository, api, operators):
    operators("defaults: {max_comments: 1, depth: 1, language: German, ignore: [a]}")
    settings = {"depth": 2, "language": "French", "ignore": ["b"], "context": {"graph": False}}
    sent = {"settings": settings, "locked": ["Language", "context.graph", "override_by"]}
    assert api("admin").patch(URL, sent).status_code == 200
    repository.file_settings = {
        "depth": 3,
        "language": "Dutch",
        "ignore": ["c"],
        "override_by": ["me"],
        "context": {"graph": True, "guides": False},
    }
    repository.save()
    items = api().get("/api/v1/settings?repository=team/project").json()["items"]
    assert {
        e["key"]: (e["value"], e["source"])
        for e in items
        if e["source"] != "default" or e["locked"]
    } == {
        "max_comments": (1, "installation"),
        "depth": (3, ".agnus.yml"),
        "language": ("French", "organisation"),
        "ignore": (["a", "b", "c"], "installation and organisation and .agnus.yml"),
        "override_by": ([], "default"),
        "context.graph": (False, "organisation"),
        "context.guides": (False, ".agnus.yml"),
    }
    assert "French" in AuditEvent.with_names().get(kind="organisation_changed").subject


def test_no_level_undoes_what_one_above_keeps_from_the_model(repository, operators):
    operators("defaults: {ignore: [a], data_tags: {phi: [x]}}")
    repository.organisation.settings = {"ignore": ["!a", "b"], "data_tags": {"phi": ["!x", "y"]}}
    config = config_for(repository)
    settings = config.defaults.beneath(ReviewSettings(ignore=["!a", "!b"], data_tags={"phi": []}))
    assert [settings.ignores(each) for each in "abc"] == [True, True, False]
    assert [bool(config.tags_for(None, [each], settings)) for each in "xyz"] == [True, True, False]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"settings": {"max_coments": 1}}, "Did you mean max_comments"),
        ({"settings": {"depth": 99}}, "depth"),
        ({"settings": []}, "settings"),
        ({"locked": ["overide_by"]}, "Did you mean override_by"),
        ({"locked": ["data_tags"]}, "can be locked"),
        ({"monthly_cost": "nan"}, "monthly_cost"),
        ({"monthly_cost": 100}, "price of own at the endpoint 'a' is not known"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(repository, api, operators, sent, cause):
    operators("endpoints: [{name: a, base_url: 'http://localhost/v1', model: own}]")
    answer = api("admin").patch(URL, sent | {"mode": "off"})
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
    assert Organisation.objects.get().mode == "blocking"


def test_a_change_in_admin_reaches_the_next_review(service, admin_client, model):
    files = PROJECT | {".agnus.yml": "precision_threshold: 0.1\nmax_comments: 2\n"}
    repository = service.connect(service.github.create_repository(files))
    organisation = Organisation.objects.get()
    form = {
        "mode": "blocking",
        "settings": "\ufeffPrecision_Threshold: 0.99\r\n",
        "locked": "precision_threshold,\r\n",
    }
    answer = admin_client.post(f"/admin/agnus/organisation/{organisation.pk}/change/", form)
    assert answer.status_code == 302, answer.context["errors"]
    model.reply([finding(severity="warning")])
    pull = Pull(repository)
    service.work()
    assert (pull.state(), pull.inline) == ("success", [])
    page = admin_client.get(f"/repositories/{organisation.repositories.get().pk}/settings/")
    sources = {each.key: each.source for each, _ in page.context["settings"]}
    assert (sources["precision_threshold"], sources["max_comments"]) == (
        "organisation",
        ".agnus.yml",
    )
