"""What the summary tells beside the findings."""

import pytest

from tests.support.model import review
from tests.support.pull import BUGGY, FIXED, PROJECT, finding

pytestmark = pytest.mark.usefixtures("without_embeddings")

LARGE = BUGGY | {f"{name}.py": "x = 1\n" for name in ("api/routes", "api/views", "store/rows")}
TOLD = {
    "areas": [
        {"title": "API", "files": ["api/routes.py", "api/views.py"], "change": "Adds a route."},
        {"title": "Store", "files": ["store/rows.py", "made/up.py"], "change": "Keeps rows."},
        {"title": "Nowhere", "files": ["made/up.py"], "change": "Is invented."},
    ],
    "look_at": [{"file": "store/rows.py", "line": 1, "why": "Ask @team about the schema."}],
    "unmet": ["The issue asks for paging."],
}


def test_it_explains_a_large_change_and_follows_its_pushes(service, model):
    model.script(review([finding()], "Adds orders.", **TOLD))
    pull = service.reviewed_pull(LARGE)
    blob = f"{pull.repository.url}/blob/{pull.sha}"
    assert f"- Store: Keeps rows. ([`rows.py`]({blob}/store/rows.py))" in pull.summary
    assert f"- [`store/rows.py:1`]({blob}/store/rows.py#L1): Ask @\u200bteam" in pull.summary
    assert f"**Error** [`app.py:2`]({blob}/app.py#L2)" in pull.summary
    assert ("asks for paging" in pull.summary, "invented" in pull.summary) == (True, False)
    assert len(model.requests) == 1

    paged = {"title": "API", "files": ["api/routes.py", "api/views.py"], "change": "Pages orders."}
    model.script(review([], "Adds paged orders.", ["B1"], areas=[paged]))
    pull.push(FIXED | {"api/views.py": "x = 2\n"})
    service.work()
    assert all(told in model.prompts[-1] for told in ("Adds orders.", "asks for paging"))
    summary = pull.summary
    assert all(
        each in summary for each in ("paged orders", "Pages orders.", "Keeps rows.", "schema")
    )
    assert not any(each in summary for each in ("Adds a route", "asks for paging", "**Open**"))
    assert "This divides by zero." in summary.partition("Fixed since the last push")[2]


def test_a_small_change_gets_a_short_one_whatever_the_model_sends(service, model):
    model.script(review([], "Divides.", areas=TOLD["areas"], look_at="none", unmet=[None, " "]))
    lines = [line for line in service.reviewed_pull().summary.splitlines() if line]
    assert lines[1:-1] == ["### Agnus: No findings", "Divides."]


def test_only_issues_of_the_same_repository_are_read(service, github, model):
    remote, author = service.repository, github.author
    wanted, unnamed, moved = (remote.open_issue(author, t, f"{t} body") for t in "ABC")
    remote.issues[moved]["moved_to"] = f"{github.url}/team/private"
    body = f"Fixes {remote.url}/issues/{wanted}. See other/project#{unnamed}, #{moved} and #99."
    assert service.reviewed_pull(body=body).state() == "success"
    assert [f"{t} body" in model.prompts[0] for t in "ABC"] == [True, False, False]


def test_an_unreadable_issue_costs_no_review(service, github):
    github.faults.fail("GET", r"/issues/1$")
    service.repository.open_issue(github.author, "Paging")
    assert service.reviewed_pull(body="Closes #1").state() == "success"


def test_language_and_instructions_come_from_the_base_branch(service, github, model):
    settings = """language: German
instructions:
  - {paths: ["*.py"], text: Mind the divisors.}
  - {paths: [docs/], text: Mind the commas.}
"""
    service.repository = service.connect(
        github.create_repository(PROJECT | {".agnus.yml": settings})
    )
    service.reviewed_pull(BUGGY | {".agnus.yml": "language: French\n"})
    system, user = (each["content"] for each in model.requests[0]["messages"])
    assert ('"German"' in system, "French" in system) == (True, False)
    instructions = user.partition("## Pull request")[0]
    assert ("divisors" in instructions, "commas" in instructions) == (True, False)


@pytest.mark.parametrize("inline", [True, False])
def test_each_finding_can_be_copied_for_an_agent(service, github, model, inline):
    github.faults.fail("POST", "/reviews$", status=422, times=0 if inline else 1)
    model.reply([finding(severity="warning", suggestion="Divide by two.")])
    pull = service.reviewed_pull()
    copy = (pull.inline[0]["body"] if inline else pull.summary).partition("## Must fix")[2]
    assert 'warning at "app.py:2"' in copy
    assert 'Suggested change: "Divide by two."' in copy
