import secrets

import pytest
from django.db import connection

from agnus.models import Job
from reviews.models import Review
from tests.support.repository import diff_between
from tests.support.submissions import BUGGY_DIFF, run_jobs, submit

URL = "/api/v1/reviews"


def everything_stored():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return str([cursor.execute(f"SELECT * FROM {name}").fetchall() for name in tables])


def test_a_diff_is_queued_and_then_reviewed(api, repository, transactional_db):
    client = api()
    url = f"{URL}/{submit(client, repository)}"
    assert client.get(url).json()["status"] == "queued"
    run_jobs()
    report = client.get(url).json()
    assert (report["status"], report["verdict"]) == ("done", "fail")
    assert [(each["line"], each["rule_id"]) for each in report["findings"]] == [(2, "F821")]
    assert report["receipt"]["files_covered"] == ["app.py"]
    assert client.get(URL, {"verdict": "fail", "repository": "TEAM/project"}).json()["total"] == 1
    assert client.get(URL, {"verdict": "pass"}).json()["total"] == 0


def test_a_secret_is_never_stored_in_clear(api, repository, transactional_db):
    token = "ghp" + "_" + secrets.token_hex(18)
    client = api()
    review = submit(client, repository, diff_between({}, {"app.py": f'TOKEN = "{token}"\n'}))
    assert token[4:] not in everything_stored()
    run_jobs()
    assert "TOKEN = " in everything_stored()
    assert token[4:] not in everything_stored()
    assert client.get(f"{URL}/{review}").json()["findings"][0]["source"] == "scanner"


def test_a_file_with_a_bom_fits_its_diff(api, repository, transactional_db):
    before = "".join(f"x{number} = {number}\n" for number in range(20))
    after = before.replace("x1 = 1\n", "x1 = y\n")
    diff = diff_between({"a.py": before}, {"a.py": after})
    review = submit(api(), repository, diff, files={"a.py": "\ufeff" + after})
    run_jobs()
    assert [each.line for each in Review.objects.get(pk=review).result.findings] == [2]


def test_a_diff_with_nul_characters_is_reviewed(api, repository, transactional_db):
    review = submit(api(), repository, diff_between({}, {"a.txt": "a\0b\n"}), files={"\0": "\0"})
    run_jobs()
    assert Review.objects.get(pk=review).status == "done"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either diff or pr_number"),
        ({"diff": BUGGY_DIFF, "pr_number": 1}, "either diff or pr_number"),
        ({"diff": "Please review this."}, "diff"),
        ({"diff": BUGGY_DIFF.replace("+1,2", "+1,9")}, "Line 5 of the diff: the hunk is cut short"),
        ({"diff": ["a"]}, "diff: "),
        ({"diff": None}, "diff: "),
        ({"diff": BUGGY_DIFF, "files": ["a"]}, "files: "),
        ({"diff": BUGGY_DIFF, "files": {"a": None}}, "files.a: "),
        ({"diff": BUGGY_DIFF, "dry_run": "perhaps"}, "dry_run: "),
        ({"diff": BUGGY_DIFF, "dryrun": True}, "dryrun: "),
        ({"diff": BUGGY_DIFF, "repository": {}}, "repository: "),
        ({"diff": BUGGY_DIFF, "repository": ""}, "repository: "),
        ({"pr_number": 2**31}, "pr_number: "),
        ({"pr_number": 1}, "not connected to a forge"),
    ],
)
def test_a_bad_request_names_its_cause_and_queues_nothing(api, repository, body, cause):
    answer = api().post(URL, {"repository": repository.name, **body})
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert not Job.objects.exists()


def test_a_request_repeated_with_its_idempotency_key_gives_one_review(api, repository):
    client, body = api(), {"repository": repository.name, "diff": BUGGY_DIFF}
    client.defaults["HTTP_IDEMPOTENCY_KEY"] = "build-7"
    first, second = (client.post(URL, body).json()["id"] for _ in range(2))
    assert (first, Job.objects.count()) == (second, 1)
    assert client.post(URL, body | {"dry_run": True}).status_code == 409


def test_an_empty_diff_is_refused(api, repository):
    answer = api().post(URL, {"repository": repository.name, "diff": ""})
    assert (answer.status_code, "The diff is empty" in answer.json()["detail"]) == (400, True)


def test_an_oversized_diff_is_refused(api, repository):
    answer = api().post(URL, {"repository": repository.name, "diff": "+" * (20 * 2**20 + 1)})
    assert answer.status_code == 413


def test_a_repository_that_is_off_takes_no_diff(api, repository):
    api("admin").patch(f"/api/v1/repositories/{repository}", {"mode": "off"})
    assert api().post(URL, {"repository": repository.name, "diff": BUGGY_DIFF}).status_code == 409
