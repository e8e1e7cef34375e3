from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from agnus.jobs.queue import retry_failed
from agnus.models import Job
from feedback.models import Correction, Signal
from reviews.jobs.review import fail_review
from reviews.models import Review
from tests.support.accounts import JsonClient
from tests.support.pull import BUGGY, FIXED, PROJECT, app, finding
from tests.support.repository import diff_between
from tests.support.submissions import BUGGY_DIFF, run_jobs

FIXED_DIFF = BUGGY_DIFF.replace("sum(price)", "sum(prices)")
STILL_BUGGY = BUGGY_DIFF.replace("+def total", "+def whole")
NOW_BINARY = (
    "diff --git a/a.py b/a.py\nnew file mode 100644\nBinary files /dev/null and b/a.py differ\n"
)


class Orchestrator:
    def __init__(self, client, diff, **more):
        self.client = client
        answer = client.post("/api/v1/loops", {"repository": "team/project", "diff": diff, **more})
        assert (answer.status_code, answer.json()["status"]) == (202, "reviewing")
        self.url = f"/api/v1/loops/{answer.json()['id']}"

    def send(self, diff, **more):
        return self.client.post(f"{self.url}/rounds", {"diff": diff, **more}).status_code

    def reviewed(self):
        run_jobs()
        return self.client.get(self.url).json()


@pytest.fixture
def start(transactional_db, api, repository):
    return lambda diff=BUGGY_DIFF, **more: Orchestrator(api(), diff, **more)


def test_instructs_and_then_passes(start, admin_client):
    loop = start()
    first = loop.reviewed()
    assert (first["status"], first["round"], first["max_rounds"]) == ("waiting", 1, 3)
    assert [(each["line"], each["rule"]) for each in first["instructions"]] == [(2, "F821")]
    assert "app.py:2" in first["instructions_text"]
    assert "app.py:2" in admin_client.get(f"/admin/reviews/loop/{first['id']}/change/").text
    assert loop.send(FIXED_DIFF) == 202
    last = loop.reviewed()
    assert (last["status"], last["round"], last["instructions"]) == ("passed", 2, [])
    assert [each["id"] for each in last["resolved"]] == [first["open"][0]["id"]]
    assert (loop.send(FIXED_DIFF), loop.send(STILL_BUGGY)) == (202, 409)
    assert loop.client.get("/api/v1/loops?status=passed").json()["total"] == 1
    assert "team/project, round 2" in admin_client.get("/admin/reviews/loop/").text


def test_escalates_at_the_limit_that_the_settings_give(start):
    files = {".agnus.yml": "loop: {max_rounds: 1}"}
    loop = start(files=files)
    loop.reviewed()
    loop.send(STILL_BUGGY, files=files)
    last = loop.reviewed()
    assert (last["status"], len(last["open"])) == ("escalated", 1)
    assert "limit of 1 fix round" in last["reason"]


def test_a_round_is_taken_once_and_in_order(start):
    loop = start()
    assert (loop.send(BUGGY_DIFF), loop.send(STILL_BUGGY)) == (202, 409)
    loop.reviewed()
    assert [loop.send(STILL_BUGGY, round=number) for number in (1, 3, 2, 2)] == [409, 409, 202, 202]
    assert loop.send(FIXED_DIFF, round=2) == 409
    assert (loop.reviewed()["rounds"], Review.objects.count()) == (2, 2)
    loop.send(STILL_BUGGY, round=3)
    assert loop.reviewed()["reason"] == "The fix changed nothing."


@pytest.mark.parametrize("number", [None, 2])
def test_the_same_round_at_the_same_moment_counts_once(start, number):
    loop, together = start(), Barrier(4)
    loop.reviewed()

    def send(_):
        client, body = JsonClient(loop.client.key), {"diff": FIXED_DIFF, "round": number}
        together.wait()
        try:
            return client.post(f"{loop.url}/rounds", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(send, range(4))) == [202] * 4
    assert Review.objects.count() == 2


def test_a_failed_review_escalates_for_good(start):
    loop = start()
    fail_review("The disk is full.", str(Review.objects.get().pk))
    Job.objects.update(state=Job.State.FAILED)
    retry_failed(Job.objects.all())
    last = loop.reviewed()
    assert (last["status"], Review.objects.get().status) == ("escalated", "done")
    assert "The disk is full." in last["reason"]


def test_a_job_that_runs_twice_moves_the_loop_once(start):
    loop = start()
    loop.reviewed()
    Job.objects.update(state=Job.State.QUEUED)
    again = loop.reviewed()
    assert (again["status"], again["rounds"]) == ("waiting", 1)


def test_a_fix_other_than_ours_is_a_correction_and_no_vote(start, model, monkeypatch):
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    model.reply([finding(replacement="line_2 = line_1 / 3")])
    loop = start(diff_between(PROJECT, BUGGY))
    loop.reviewed()
    model.reply([])  # forgetting a finding does not resolve it
    loop.send(diff_between(PROJECT, {"app.py": app(line_2="line_1 / 0", line_30="0")}))
    assert [each["standing"] for each in loop.reviewed()["open"]] == ["open"]
    model.reply(fixed=["B1"])
    loop.send(diff_between(PROJECT, FIXED))
    assert loop.reviewed()["status"] == "passed"
    run_jobs()
    sides = Correction.objects.values_list("original_diff", "corrected_diff").get()
    assert (sides, Signal.objects.count()) == (("line_2 = line_1 / 3", "line_2 = line_1 / 2"), 0)


@pytest.mark.parametrize(
    ("more", "cause"),
    [({"diff": "hello"}, "not a unified diff"), ({"max_rounds": 0}, "max_rounds"), ({"x": 1}, "x")],
)
def test_bad_input_names_its_cause(api, repository, more, cause):
    answer = api().post("/api/v1/loops", {"repository": "team/project", "diff": BUGGY_DIFF} | more)
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)


def test_a_limited_key_sees_no_other_loop(start, api):
    loop = start()
    api("admin").post("/api/v1/repositories", {"name": "team/other"})
    loop.client = other = api(repositories=["team/other"])
    assert (other.get(loop.url).status_code, loop.send(FIXED_DIFF)) == (404, 404)
    assert other.get("/api/v1/loops").json()["total"] == 0
    assert other.get("/api/v1/loops/nonsense").status_code == 404


def test_leaving_out_a_rule_file_is_no_way_to_pass(start):
    rule = "---\nseverity: error\nlanguage: python\npattern: print($$$)\n---\n# Log instead\n"
    rules, code = {".agnus/rules/log.md": rule}, {"a.py": "print(1)\n"}
    loop, unfixed = start(diff_between({}, code), files=rules | code), {"a.py": "print(2)\n"}
    loop.reviewed()
    assert loop.send(diff_between({}, unfixed)) == 400
    assert loop.send(diff_between({}, unfixed), files=rules) == 202
    assert loop.reviewed()["status"] == "waiting"


@pytest.mark.parametrize(
    ("fix", "status"),
    [
        (diff_between({}, {"a.min.js": "print(missing);" * 99}), "escalated"),
        (diff_between({}, {"a.py": "print(1)\n", "b.min.js": "f();" * 999}), "passed"),
        (diff_between({}, {"b/a.py": "print(1)\n"}), "passed"),
    ],
    ids=["minified", "fixed beside a new library", "moved"],
)
def test_a_blocker_that_is_put_out_of_sight_is_not_fixed(start, fix, status):
    library = {"old.min.js": "g();" * 999}
    loop = start(diff_between({}, library | {"a.py": "print(missing)\n"}))
    loop.reviewed()
    loop.send(fix + diff_between({}, library))
    last = loop.reviewed()
    assert (last["status"], len(last["silenced"])) == (status, status == "escalated")


def test_a_fix_that_makes_code_unreadable_does_not_pass(start):
    loop = start(diff_between({}, {"a.py": "print(missing)\n"}))
    loop.reviewed()
    loop.send(NOW_BINARY)
    assert loop.reviewed()["status"] == "waiting"
