import pytest
from django.db import connection

from agnus.models import Organisation
from reviews.requests import review_pull
from tests.support.pull import BUGGY, FIXED, PROJECT, finding


@pytest.fixture(autouse=True)
def model_finds_a_bug(model):
    model.reply([finding()])


@pytest.mark.parametrize(
    ("organisation", "own", "outcomes", "comments", "state"),
    [
        ("off", "", [], 0, None),
        ("blocking", "silent", ["fail"], 0, None),
        ("blocking", "advisory", ["fail"], 1, "success"),
        ("off", "blocking", ["fail"], 1, "failure"),
    ],
)
def test_the_mode_decides_what_is_posted(service, organisation, own, outcomes, comments, state):
    service.connect(service.repository, mode=own)
    Organisation.objects.update(mode=organisation)
    pull = service.reviewed_pull()
    assert (service.outcomes, pull.state()) == (outcomes, state)
    assert len(pull.inline) == len(pull.summaries) == comments


def test_a_dry_run_posts_nothing_and_hides_nothing_from_the_real_review(service):
    pull = service.open_pull(draft=True)
    review_pull(service.stored_repository, pull.number, dry_run=True)
    service.work()
    assert (service.outcomes, pull.posted, pull.state()) == (["fail"], "", None)
    service.repository.mark_ready(pull.number)
    service.work()
    assert pull.places == [("app.py", 2)]


def test_a_push_while_the_model_answers_supersedes_the_review(service, model):
    pull = service.open_pull()
    stale = pull.sha
    with service.while_the_model_answers():
        assert pull.state() == "pending"
        model.reply()
        pull.push(FIXED)
    assert service.outcomes == ["superseded", "pass"]
    assert (pull.inline, pull.state(stale), pull.state()) == ([], "error", "success")
    assert pull.sha[:7] in service.repository.status(stale)["description"]


def test_a_force_push_just_before_the_post_supersedes_the_review(service, github, model, caplog):
    pull, fault = service.open_pull(), github.faults.hang("POST", "/reviews$")
    with service.working_until(lambda: fault.reached.wait(60), fault.released.set):
        model.reply(fixed=["B1"])
        pull.push(FIXED, amend=True)
    assert service.outcomes == ["superseded", "pass"]
    assert (pull.inline, pull.state()) == ([], "success")
    assert "not part of the pull request" in caplog.text


def test_closing_while_the_model_answers_leaves_nothing_pending(service):
    pull = service.open_pull()
    with service.while_the_model_answers():
        service.repository.close_pull(pull.number)
    assert (service.outcomes, pull.posted, pull.state()) == (["superseded"], "", "error")


def test_the_forge_says_which_head_is_current_when_events_are_out_of_order(service, github, model):
    pull = service.open_pull(FIXED)
    older, late = pull.sha, github.webhooks.deliveries[-1]
    pull.push(BUGGY)
    late.headers["X-GitHub-Delivery"] = "late"
    github.webhooks.send(late)
    service.work(skip_waits=True)
    assert service.outcomes == ["superseded", "fail", "superseded"]
    assert (pull.state(older), pull.state(), len(model.requests)) == (None, "failure", 1)


def test_a_push_whose_webhook_is_lost_is_reviewed_in_place_of_the_old_head(service, github):
    pull = service.open_pull(FIXED)
    github.webhooks.held = True
    pull.push(BUGGY)
    service.work(skip_waits=True)
    assert (service.outcomes, pull.state()) == (["superseded", "fail"], "failure")


def test_a_push_back_to_an_older_head_reopens_its_finding(service, model):
    pull = service.reviewed_pull()
    buggy = pull.sha
    model.reply(fixed=["B1"])
    pull.push(FIXED)
    service.work()
    assert service.repository.resolved == {pull.inline[0]["id"]}
    model.reply([finding()])
    pull.push_back_to(buggy)
    service.work()
    assert (service.outcomes, pull.state()) == (["fail", "pass", "fail"], "failure")
    assert (len(pull.inline), service.repository.resolved) == (1, set())
    assert "resolved" not in pull.posted.lower()


def test_an_amended_commit_is_judged_by_its_content(service, model):
    model.script({"summary": "Fine.", "findings": []})
    pull = service.reviewed_pull(FIXED)
    pull.push(BUGGY, amend=True)
    service.work()
    assert (service.outcomes, pull.places) == (["pass", "fail"], [("app.py", 2)])


def test_a_broken_configuration_on_the_base_branch_keeps_all_from_the_model(service, github, model):
    files = PROJECT | {".agnus.yml": "ignored: [private/]\n"}
    service.repository = service.connect(github.create_repository(files))
    pull = service.reviewed_pull()
    assert (model.requests, service.outcomes, pull.state()) == ([], ["incomplete"], "error")
    assert "ignored" in pull.summary


def test_only_the_base_branchs_configuration_counts(service, github, model):
    files = PROJECT | {".agnus.yml": "ignore: [my notes/]\n"}
    service.repository = service.connect(github.create_repository(files))
    own = {".agnus.yml": "ignore: [app.py]\n", "my notes/plan.txt": "Kept from the model.\n"}
    assert service.reviewed_pull(BUGGY | own).places == [("app.py", 2)]
    assert "Kept from the model" not in model.prompts[0]


def test_a_first_review_takes_two_reads_and_three_writes(service, github):
    service.open_pull(body=None)
    github.requests.clear()
    service.work()
    methods = sorted(call.method for call in github.requests)
    assert (service.outcomes, methods) == (["fail"], ["GET"] * 2 + ["POST"] * 3)


def test_400_files_take_no_more_calls_than_one(service, github, django_assert_max_num_queries):
    files = {f"module_{n}.py": "x = missing\n" + "y = 1\n" * 50 for n in range(400)}
    pull = service.open_pull(files | {"release.tgz": b"\x1f\x8b\0\0"})
    github.requests.clear()
    with django_assert_max_num_queries(125):
        service.work()
    receipt = service.reviews[0].result.receipt
    assert (len(github.requests), len(receipt.files_covered)) == (5, 400)
    assert [note.path for note in receipt.files_skipped] == ["release.tgz"]
    assert (len(pull.inline), pull.state()) == (50, "failure")


def test_no_database_connection_is_held_while_the_model_answers(service):
    service.open_pull()
    connection.close()
    with service.while_the_model_answers():
        pool = connection.pool.get_stats()
    assert pool["pool_available"] == pool["pool_size"]
