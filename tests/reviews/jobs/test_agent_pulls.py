import pytest

from feedback.models import Correction
from reviews.models import Loop, StoredFinding
from tests.support.pull import FIXED, PROJECT, app, finding

SETTINGS = """agent_accounts: [Author]
loop: {max_rounds: 1, reviewers: [nobody, author, "@maintainer"]}
"""
STILL_BUGGY = {"app.py": app(line_2="line_1 / 0", line_30="0")}


@pytest.fixture
def agent(service, github, model):
    project = github.create_repository(PROJECT | {".agnus.yml": SETTINGS})
    service.repository = service.connect(project)
    model.reply([finding(replacement="line_2 = line_1 / 3")])
    return service


def handovers(pull):
    return [each["body"] for each in pull.summaries if "agnus:handover" in each["body"]]


def test_only_a_fix_is_a_round(agent, github, model):
    pull = agent.reviewed_pull()
    pull.rebase({"other.py": "x = 1\n"})
    agent.work()
    pull.comment(github.maintainer, "/agnus review")
    agent.work()
    assert agent.outcomes == ["fail"] * 3
    assert "Round 1 of at most 2: 1 fix instruction for the agent." in pull.summary
    model.reply(fixed=["B1"])
    pull.push(FIXED)
    agent.work()
    assert "Round 2 of at most 2: passed." in pull.summary
    assert Correction.objects.values_list("sent_by", "pr_number").get() == ("author", pull.number)


def test_people_are_called_once_even_if_the_answer_is_lost(agent, github):
    pull = agent.reviewed_pull()
    github.faults.drop_after_applying("POST", r"/issues/\d+/comments")
    pull.push(STILL_BUGGY)
    agent.work(skip_waits=True)
    pull.push({"app.py": app(line_2="line_1 / 0", line_30="1")})
    agent.work(skip_waits=True)
    (handover,) = handovers(pull)
    assert ("This divides by zero." in handover, "from `nobody`." in handover) == (True, True)
    remote = agent.repository.pull(pull.number)
    assert [each["name"] for each in remote["labels"]] == ["needs-human"]
    assert [each["login"] for each in remote["requested_reviewers"]] == ["maintainer"]
    assert sum(call.path.endswith("/requested_reviewers") for call in github.requests) == 2
    assert (agent.outcomes, pull.state()) == (["fail"] * 3, "failure")


def test_an_empty_push_stops_early_and_a_refused_label_loses_nothing(agent, github):
    pull = agent.reviewed_pull()
    github.faults.fail("POST", "/labels", status=403)
    pull.push({})
    agent.work()
    (handover,) = handovers(pull)
    assert ("changed nothing" in handover, "refused the label" in handover) == (True, True)


def test_a_dismissed_blocker_no_longer_holds_the_loop(agent, github):
    pull = agent.reviewed_pull()
    pull.comment(github.maintainer, f"/agnus dismiss {StoredFinding.objects.get().short_id} fine")
    agent.work()
    assert "Round 1 of at most 2: passed." in pull.summary
    assert "maintainer" not in str(Loop.objects.get().stored_state)


def test_silent_mode_calls_nobody(agent):
    agent.connect(agent.repository, mode="silent")
    pull = agent.reviewed_pull()
    pull.push(STILL_BUGGY)
    agent.work()
    assert (Loop.objects.get().status, pull.posted) == ("escalated", "")
    assert agent.repository.pull(pull.number)["labels"] == []


def test_a_persons_pull_request_has_no_loop_and_takes_five_calls(agent, github):
    pull = agent.open_pull(from_fork=True)
    github.requests.clear()
    agent.work()
    reviewing = [call for call in github.requests if "graphql" not in call.path]
    assert (len(reviewing), Loop.objects.count(), "Round" in pull.summary) == (5, 0, False)


def test_a_hidden_blocker_fails_the_status_until_someone_asks_again(agent, github, model):
    pull = agent.reviewed_pull()
    model.reply(fixed=["B1"])
    for files in ({"app.py": app(), "app.min.js": "f(1 / 0);" * 99}, {"other.py": "x = 1\n"}):
        pull.push(files)
        agent.work()
        assert (agent.outcomes[-1], pull.state()) == ("pass", "failure")
    pull.comment(github.author, "/agnus review")
    agent.work()
    assert (pull.state(), "a person has to ask" in str(pull.answers)) == ("failure", True)
    pull.comment(github.maintainer, "/agnus review")
    agent.work()
    assert pull.state() == "success"
