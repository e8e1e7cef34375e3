"""A repository that is deleted and made again, and history that must not be."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.models import ApiKey, AuditEvent, Job, Repository
from agnus.repositories.connect import disconnect
from agnus.repositories.keys import create_key
from reviews.jobs.republish import set_dismissed_by
from reviews.mirrors import mirror_of
from reviews.models import Delivery, Loop, Review, StoredFinding
from reviews.requests import restate, review_pull
from rules.editing import create_rule
from rules.values import RuleContent
from tests.reviews.test_webhooks import connected
from tests.support.pull import PROJECT, Pull, finding


@pytest.mark.parametrize("noticed_by", ["webhook", "connect", "catch-up"])
def test_a_new_repository_under_an_old_name_inherits_nothing(service, github, model, noticed_by):
    model.reply([finding()])
    remote = github.create_repository(PROJECT, organisation=github.create_organisation())
    service.connect(remote.owner if noticed_by == "webhook" else remote)
    Pull(remote)
    service.work()
    old = Repository.objects.get()
    create_key("ci", "hook", [old.name])
    owner = {"organisation": old.organisation, "repository": old}
    create_rule(RuleContent(statement="Log errors"), **owner, author="author", cause="New")
    remote = github.recreate(remote, PROJECT)
    if noticed_by == "connect":
        service.connect(remote)
    pull = Pull(remote)
    if noticed_by == "catch-up":
        enqueue("catch-up")
    service.work()
    new = Repository.named(remote.name)
    old.refresh_from_db()
    assert (pull.places, pull.state(), new.forge_id) == ([("app.py", 2)], "failure", str(remote.id))
    assert (old.name, old.connection) == (f"{remote.name}-former-{old.pk}", None)
    assert (old.findings.count(), new.findings.count(), new.rules.count()) == (1, 1, 0)
    assert list(ApiKey.objects.get().visible_repositories()) == [old]
    assert mirror_of(old).path != mirror_of(new).path
    assert AuditEvent.objects.get(kind="repository_replaced").repository_number == old.pk


@pytest.mark.parametrize("job", ["review", "republish"])
def test_a_job_of_the_old_one_posts_nothing_on_the_new_one(service, github, model, job):
    model.reply([finding()])
    service.reviewed_pull()
    old = service.stored_repository
    pull = Pull(github.recreate(service.repository, PROJECT))
    review_pull(old, 1) if job == "review" else restate(old.pulls.get())
    service.work()
    assert (pull.posted, pull.repository.statuses) == ("", {})
    assert Repository.named(old.name) != old


def test_a_repository_renamed_while_disconnected_is_the_same_one(service):
    before = service.stored_repository
    disconnect(before.connection, actor="admin")
    service.repository.rename("renamed")
    service.connect(service.repository)
    assert Repository.objects.get(name="maintainer/renamed") == before


def test_neither_admin_nor_retention_undoes_a_dismissal(service, model, admin_client):
    model.reply([finding()])
    pull = service.reviewed_pull()
    set_dismissed_by(StoredFinding.objects.get(), "maintainer")
    service.work()
    loop = Loop.objects.create(repository=service.stored_repository)
    for row in (service.reviews[0], StoredFinding.objects.get(), loop, Job.objects.first()):
        page = f"/admin/{row._meta.app_label}/{row._meta.model_name}/"
        assert admin_client.post(f"{page}{row.pk}/delete/", {"post": "yes"}).status_code == 403
        in_bulk = {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"}
        admin_client.post(page, in_bulk)
        row.refresh_from_db()
    long_ago = timezone.now() - timedelta(days=400)
    Review.objects.update(created_at=long_ago)
    Job.objects.update(finished_at=long_ago)
    Delivery.objects.update(received_at=long_ago)
    enqueue("purge")
    service.work()
    assert Review.objects.get().diff == ""
    model.reply([])
    pull.push({"other.py": "x = 1\n"})
    service.work()
    assert (len(pull.inline), len(pull.summaries), pull.state()) == (1, 1, "success")
    assert StoredFinding.objects.get().standing == "dismissed by maintainer"


@pytest.mark.slow
def test_the_upgrade_notes_each_repositorys_forge(transactional_db):
    before = connected()
    MigrationExecutor(connection).migrate([("agnus", "0008_investigations")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    after = Repository.objects.get()
    assert after.base_url == before.connection.base_url
    assert after.connection.webhook_secret == before.connection.webhook_secret
