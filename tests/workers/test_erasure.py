from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone
from typer.testing import CliRunner

from agnus import audit
from agnus.errors import BadInput, Conflict
from agnus.forges.values import ForgeKind
from agnus.jobs import enqueue
from agnus.limits.forge_pace import forge_of
from agnus.models import AuditEvent, Connection, Job, ModelCall, Repository
from agnus.repositories.connect import connect, create_repository
from agnus.repositories.erase import erase_repository
from agnus.repositories.identity import register_remote
from agnus.repositories.keys import create_key
from feedback.corrections.intake import submit_correction
from feedback.models import Judgement, Proposal, Signal
from feedback.signals.record import record_signal
from reviews.mirrors import mirror_of
from rules.editing import create_rule
from rules.values import RuleContent
from workers.cli import app

pytestmark = pytest.mark.django_db


def tables_holding(text):
    """Each whole row as text, so that no column is missed."""
    with connection.cursor() as cursor:
        return {
            table
            for table in connection.introspection.table_names()
            if cursor.execute(
                f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE %s', [f"%{text}%"]
            ).fetchone()
        }


def fill(repository, *, person, words, code):
    """One of everything that a person leaves in a repository."""
    pull = repository.pulls.create(number=1, author=person, title=words)
    result = {"findings": [{"dismissed_by": person}]}
    review = repository.reviews.create(pull=pull, diff=code)
    finding = repository.findings.create(
        id=uuid4(), pull=pull, review=review, line=1, code=code, severity="error",
        category="logic", source="static", state="open", comment_shows=f"dismissed by {person}",
    )  # fmt: skip
    how = {"source": Signal.Source.COMMAND, "authority": Signal.Authority.WRITER}
    record_signal(finding, "rejected", voter=person, reason=words, **how)
    review.update(stored_result=result)
    owner = {"repository": repository, "organisation": repository.organisation}
    create_rule(RuleContent(statement=code), **owner, author=person, cause=words)
    submit_correction(
        original_diff=code, corrected_diff="b", sent_by=person, repository=repository, context=words
    )
    quotes = [{"source": "a remark", "text": words}]
    Proposal.objects.create(
        **owner, stored_content={}, decided_by=person, reason=words, quotes=quotes
    )
    thread = {"pr_number": 1, "created_at": timezone.now()}
    repository.threads.create(**thread, comment_id=1, author=person, remark=words)
    replies = [{"author": person, "text": words}, {"author": "author", "text": f"So,\n{person}?"}]
    repository.threads.create(**thread, comment_id=2, remark=f"Ask @{person}.", replies=replies)
    ModelCall.objects.create(repository=repository, prompt=f"{words} {code}")
    audit.record("model_call", actor="gateway", repository=repository)
    enqueue("review", repository.pk, review_id=str(review.pk))
    enqueue("command", repository_id=repository.pk, author=person, argument=words)
    Job.objects.create(name="poll", outcome=f"{person} has no write access to {repository}.")


@pytest.fixture
def erase(monkeypatch, settings, tmp_path):
    settings.AGNUS_HOME = tmp_path
    monkeypatch.setattr("workers.runtime.startup.join_installation", lambda: None)
    return lambda *arguments, answer="": CliRunner().invoke(app, ["erase", *arguments], answer)


@pytest.fixture
def filled(repository):
    fill(repository, person="Stranger", words="first words", code="first_code")
    fill(create_repository("team/other")[0], person="maintainer", words="kept words", code="kept")
    return repository


def test_nothing_of_an_erased_repository_is_left(filled, erase):
    kept, jobs = tables_holding("kept"), Job.objects.exclude(arguments={})
    job_count = jobs.count()
    mirror_of(filled).path.mkdir(parents=True)
    assert "reviews.Review: 1" in erase("--repository", "TEAM/project", answer="y\n").output
    for text in ("team/project", "first words", "first_code", "first-code"):
        assert tables_holding(text) == set()
    assert (tables_holding("kept"), jobs.count()) == (kept, job_count / 2)
    assert not mirror_of(filled).path.exists()
    last = AuditEvent.with_names().first()
    assert (last.kind, last.repository) == ("repository_erased", f"erased #{filled.pk}")


@pytest.mark.parametrize("in_bulk", [False, True])
def test_deleting_in_admin_erases_too(filled, admin_client, in_bulk):
    page = "/admin/agnus/repository/"
    admin_client.post(f"{page}{filled.pk}/change/", {"mode": "silent"})
    assert "for good" in admin_client.get(f"{page}{filled.pk}/delete/").text
    chosen = {"post": "yes", "action": "delete_selected", "_selected_action": filled.pk}
    admin_client.post(page if in_bulk else f"{page}{filled.pk}/delete/", chosen)
    assert tables_holding("team/project") == tables_holding("first words") == set()


def test_nothing_of_an_erased_person_is_left(filled, erase, django_user_model):
    django_user_model.objects.create_user("stranger")
    create_key("stranger", "hook")
    kept = tables_holding("maintainer"), tables_holding("kept words")
    assert len(tables_holding("stranger")) >= 12
    done = erase("--person", "@STRANGER", "--yes")
    assert "feedback.Signal: 1" in done.output, done.exception
    assert tables_holding("stranger") == tables_holding("first words") == set()
    assert (tables_holding("maintainer"), tables_holding("kept words")) == kept
    assert Judgement.objects.filter(outcome="rejected").count() == 2
    assert not any(finding.finding.blocks for finding in filled.findings.all())


def test_a_login_is_matched_whole_and_code_that_holds_it_is_reported(filled, erase):
    assert "Nothing is stored" in erase("--person", "strange", "--yes").output
    assert "reviews.Review.diff: 1" in erase("--person", "first_code", "--yes").output


@pytest.mark.parametrize("what", [("--person", "stranger"), ("--repository", "team/project")])
def test_nothing_is_erased_without_a_yes(filled, erase, what):
    before = tables_holding("stranger")
    assert erase(*what, answer="n\n").exit_code == 1
    assert tables_holding("stranger") == before


@pytest.mark.parametrize("arguments", [(), ("--person", ""), ("--repository", "team/none")])
def test_bad_arguments_are_refused(erase, arguments):
    assert isinstance(erase(*arguments, "--yes").exception, BadInput)


def test_only_connecting_it_by_name_brings_a_repository_back(gitea):
    remote = gitea.create_repository(organisation=gitea.create_organisation())
    access = {"kind": ForgeKind.GITEA, "token": gitea.bot.token}
    owners = connect(f"{gitea.url}/{remote.owner}", **access)
    erase_repository(Repository.named(remote.name), actor="maintainer")
    connect(f"{gitea.url}/{remote.owner}", **access)
    with forge_of(owners) as forge, pytest.raises(Conflict, match="was erased"):
        register_remote(owners, forge.repository(remote.name))
    assert not Repository.objects.exists()
    connect(remote.url, **access)
    erase_repository(Repository.named(remote.name), actor="maintainer")
    assert (list(Connection.objects.all()), tables_holding(remote.name)) == ([owners], set())
