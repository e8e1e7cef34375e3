import pytest

from agnus.repositories.connect import create_repository

URL = "/api/v1/repositories"


def test_a_new_repository_is_private_and_has_no_forge(api):
    made = api("admin").post(URL, {"name": "team/new"}).json()
    assert (made["private"], made["forge"], made["effective_mode"]) == (True, None, "blocking")


def test_a_name_is_taken_in_any_letter_case(api, repository):
    assert api("admin").post(URL, {"name": "Team/Project"}).status_code == 409


def test_settings_change_and_the_name_does_not(api, repository):
    api("admin").patch(f"{URL}/TEAM/project", {"name": "a/b", "precision_threshold": 0.9})
    repository.refresh_from_db()
    assert (repository.name, repository.precision_threshold) == ("team/project", 0.9)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("name", name) for name in ("project", "a//c", "a/b\0", "a/" + "b" * 256, None, [])),
        *(("precision_threshold", value) for value in (70, "high", "nan", "inf", 10**400, {})),
        ("mode", "loud"),
        ("mode", ["off"]),
        ("review_drafts", "perhaps"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_value_is_named(api, field, value):
    answer = api("admin").post(URL, {"name": "team/new", field: value})
    assert answer.status_code == 400
    assert answer.json()["detail"].startswith(f"{field}: ")


def test_lists_come_in_pages(api):
    for name in "abc":
        create_repository(f"team/{name}")
    page = api().get(URL, {"page": 2, "page_size": 2}).json()
    assert [each["name"] for each in page.pop("items")] == ["team/c"]
    assert page == {"total": 3, "page": 2, "page_size": 2}
    assert api().get(URL, {"page": 9}).json()["items"] == []


@pytest.mark.parametrize("query", ["page=0", "page=x", "page_size=201", f"page={10**30}"])
def test_a_bad_page_is_named(api, query):
    answer = api().get(f"{URL}?{query}")
    assert (answer.status_code, [*answer.json()["fields"]]) == (400, [query.partition("=")[0]])
