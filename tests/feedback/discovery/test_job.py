import secrets

import pytest

from agnus.jobs import enqueue
from agnus.models import Job
from feedback.discovery import job, study
from feedback.models import Proposal
from tests.support.model import error
from tests.support.pull import PROJECT
from tests.support.remarks import remarked_pull

SENTENCE = "Money is always held in integer cents."
STATEMENT = "Hold amounts of money as whole cents, never as floats."
GUIDE = f"# Contributing\n\n- Sign the CLA.\n- Never use `print` in library code.\n\n{SENTENCE}\n"
REMARKS = [
    "Please use the logger instead of print.",
    "Use our logger rather than print here",
    "No print, use the logger.\n```suggestion\nlog.info(total)\n```",
]


@pytest.fixture(autouse=True)
def no_embeddings(monkeypatch):
    monkeypatch.setenv("AGNUS_EMBEDDING_MODEL", "off")


@pytest.fixture
def project(service, github, model):
    """Connects a repository with these files, and a pull request for each remark."""
    model.respond = lambda prompt: drafted()

    def create(files, remarks=()):
        repository = github.create_repository(PROJECT | files)
        for remark in remarks:
            remarked_pull(repository, remark)
        return service.connect(repository)

    return create


@pytest.fixture
def discover(service):
    def run():
        job = enqueue("discover-rules")
        service.work()
        job.refresh_from_db()
        assert job.state == "done", job.last_error
        return job.outcome

    return run


def drafted(quote=SENTENCE, statement=STATEMENT):
    return {"rules": [{"quote": quote, "statement": statement, "category": "logic"}]}


def push(repository, files):
    clone = repository.clone(repository.forge.maintainer)
    clone.commit(files)
    clone.push()


def test_a_guide_becomes_a_backtested_proposal_and_is_read_once(project, discover, model):
    project({"Contributing.md": GUIDE.replace("held in", "held\r\nin")})
    assert [discover(), discover()] == ["1 new proposal.", "0 new proposals."]
    proposal = Proposal.objects.get(type="new_rule", status="pending")
    assert (proposal.content.statement, proposal.content.category) == (STATEMENT, "logic")
    assert proposal.quotes == [{"source": "Contributing.md", "text": SENTENCE}]
    assert proposal.backtest
    assert len(model.requests) == 1


@pytest.mark.parametrize("quote", ["Money is held in floats.", ""])
def test_a_quote_that_is_not_in_the_guide_drops_the_draft(project, discover, model, quote):
    project({"AGENTS.md": GUIDE})
    model.script(drafted(quote))
    assert discover() == "0 new proposals."


def test_a_dismissed_proposal_does_not_return_in_other_words(project, discover, model):
    repository = project({"AGENTS.md": GUIDE})
    discover()
    Proposal.objects.update(status="dismissed")
    push(repository, {"AGENTS.md": f"{GUIDE}\nPrices are whole cents.\n"})
    reworded, requoted = drafted(statement="Avoid decimal prices."), drafted("Prices are whole")
    model.script({"rules": reworded["rules"] + requoted["rules"]})
    discover()
    assert STATEMENT in model.prompts[1]
    assert Proposal.objects.get().status == "dismissed"


def test_what_a_rule_says_is_not_proposed(project, discover):
    project({"AGENTS.md": GUIDE, ".agnus/rules/money.md": f"- {STATEMENT}\n"})
    assert discover() == "0 new proposals."


def test_secrets_and_ignored_files_stay_away_from_the_model(project, discover, model):
    token = "ghp" + "_" + secrets.token_hex(18)
    files = {"AGENTS.md": f"{GUIDE}\nLog in with {token}\n", "private/AGENTS.md": "Hush."}
    project(files | {".agnus.yml": "ignore: [private/, app.py]\n"}, REMARKS)
    discover()
    (prompt,) = model.prompts
    assert SENTENCE in prompt
    assert token not in prompt


def test_broken_settings_stop_only_that_repository(project, discover, model):
    broken = project({"AGENTS.md": "Hush.", ".agnus.yml": "ignor: [AGENTS.md]\n"})
    project({"AGENTS.md": GUIDE})
    assert discover().startswith(f"1 new proposal.\n{broken.name} was skipped: .agnus.yml")
    assert len(model.requests) == 1


def test_with_no_model_plain_bullets_are_proposed_once(project, discover, model, monkeypatch):
    project({"AGENTS.md": GUIDE}, REMARKS)
    for name in model.env:
        monkeypatch.delenv(name)
    discover()
    assert "2 passages of guides or recurring remarks must wait for a model" in discover()
    assert Proposal.objects.get().content.statement == "Never use `print` in library code."


def test_a_failed_call_is_made_again_in_the_next_run(project, discover, model):
    project({"AGENTS.md": GUIDE})
    model.script(error(401))
    assert "wait for the next run" in discover()
    assert discover() == "1 new proposal."


def test_a_remark_made_on_three_pull_requests_is_proposed(project, discover, model):
    project({}, [*REMARKS, "This loop skips the last element."])
    model.script(drafted(REMARKS[0], "Log through the logger, never with print."))
    assert [discover(), discover()] == ["1 new proposal.", "0 new proposals."]
    sources = {quote["source"] for quote in Proposal.objects.get().quotes}
    assert sources == {f"maintainer on #{number}, app.py" for number in (1, 2, 3)}
    assert len(model.requests) == 1


def test_two_pull_requests_are_not_enough(project, discover, model):
    project({}, [*REMARKS[:2], "This loop skips the last element."])
    discover()
    assert model.requests == []


def test_what_is_past_the_limits_waits(project, discover, service, model, monkeypatch):
    monkeypatch.setattr(job, "BATCH", 1)
    monkeypatch.setattr(study, "MAX_CALLS", 1)
    project({"AGENTS.md": GUIDE, "CLAUDE.md": GUIDE})
    project({"AGENTS.md": GUIDE})
    assert "this one reached its limit" in discover()
    assert (len(model.requests), Job.objects.filter(state="queued").count()) == (1, 1)
    service.work(skip_waits=True)
    assert (len(model.requests), Proposal.objects.count()) == (2, 2)


def test_an_empty_repository_is_no_fault(project, discover):
    project({}).git("update-ref", "-d", "refs/heads/main")
    assert discover() == "0 new proposals."
