import csv

import pgtrigger
import pytest
from django.contrib.auth.models import Group, User
from django.db import IntegrityError, transaction

from agnus import audit
from agnus.config.compliance import Compliance
from agnus.models import ApiKey, AuditEvent, AuditName
from agnus.repositories.connect import create_repository
from agnus.repositories.keys import create_key
from rules.editing import change_rule, create_rule
from rules.values import RuleContent

pytestmark = pytest.mark.django_db
PAGE = "/admin/agnus/auditevent/"


def logged(*fields):
    return list(AuditEvent.with_names().order_by("id").values_list(*fields))


@pytest.mark.parametrize(
    "change",
    [
        lambda: AuditEvent.objects.update(kind="other"),
        lambda: AuditEvent.objects.all().delete(),
        lambda: AuditName.objects.update(text="stranger"),
    ],
)
def test_the_database_refuses_to_rewrite_the_log(change):
    audit.record("purged", actor="maintainer")
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        change()


def test_no_session_can_set_the_guard_aside():
    audit.record("purged", actor="maintainer")
    ignoring = pgtrigger.ignore("agnus.AuditEvent:append_only")
    with ignoring, pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        AuditEvent.objects.all().delete()


def test_each_rule_version_is_recorded_with_its_author_and_cause(repository):
    owner = {"organisation": repository.organisation, "repository": repository}
    rule = create_rule(RuleContent(statement="Log errors"), **owner, author="author", cause="New")
    change_rule(rule, RuleContent(statement="Raise errors"), author="maintainer", cause="Clearer")
    assert logged("actor", "repository", "subject") == [
        ("author", "team/project", f"{rule.id}, version 1: New"),
        ("maintainer", "team/project", f"{rule.id}, version 2: Clearer"),
    ]


def test_a_keys_life_is_recorded(admin_client):
    create_key("ci", "hook")
    page = f"/admin/agnus/apikey/{ApiKey.objects.get().pk}"
    admin_client.post(f"{page}/change/", {"name": "ci", "role": "admin"})
    admin_client.post(f"{page}/change/", {"name": "ci", "role": "admin", "revoked": "on"})
    admin_client.post(f"{page}/delete/", {"post": "yes"})
    assert logged("kind", "actor", "details__role") == [
        ("key_created", "command line", "hook"),
        ("key_changed", "admin", "admin"),
        ("key_revoked", "admin", "admin"),
        ("key_deleted", "admin", "admin"),
    ]


def test_changed_settings_are_recorded_and_unchanged_ones_are_not(api, admin_client, repository):
    client = api("admin")
    for _ in range(2):
        client.patch("/api/v1/repositories/team/project", {"precision_threshold": 0.9})
        page = f"/admin/agnus/organisation/{repository.organisation_id}/change/"
        admin_client.post(page, {"mode": "off"})
    page = f"/admin/agnus/repository/{repository.pk}/change/"
    admin_client.post(page, {"mode": "silent", "precision_threshold": 0.9})
    assert logged("actor", "details")[1:] == [
        ("API key admin", {"precision_threshold": {"from": None, "to": 0.9}}),
        ("admin", {"mode": {"from": "blocking", "to": "off"}}),
        ("admin", {"mode": {"from": "", "to": "silent"}}),
    ]


def test_a_policy_is_recorded_whenever_it_differs_from_the_last():
    for days in (30, 30, 7, 30):
        audit.record_policy(Compliance(retention_days=days))
    assert logged("details__policy__retention_days") == [(30,), (7,), (30,)]


def test_admin_shows_and_filters_the_log_but_deletes_nothing(admin_client, repository):
    audit.record("model_call", actor="gateway", repository=repository, endpoint="chosen-one")
    audit.record("model_call", actor="gateway", endpoint="another-one")
    page = admin_client.get(PAGE, {"repository": repository.name, "q": "gateway"}).text
    assert ("chosen-one" in page, "another-one" in page) == (True, False)
    event = f"{PAGE}{AuditEvent.objects.first().pk}"
    assert "another-one" in admin_client.get(f"{event}/change/").text
    assert admin_client.post(f"{event}/delete/", {"post": "yes"}).status_code == 403


def test_the_export_has_every_event_and_no_formula(admin_client, monkeypatch):
    monkeypatch.setattr("agnus.admin.audit.BATCH", 2)
    for actor in ("=1+1", " @SUM(A1)", 'a,"b"\nc'):
        audit.record("key_created", actor=actor, tags=frozenset({"pii"}))
    everything = {"action": "export", "select_across": 1, "_selected_action": 0, "index": 0}
    text = admin_client.post(PAGE, everything).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines(keepends=True)))
    assert [row["actor"] for row in rows] == ["'=1+1", "' @SUM(A1)", 'a,"b"\nc']
    assert rows[0]["details"] == '{"tags": ["pii"]}'


def test_a_key_is_filed_under_each_repository_that_it_gains_or_loses(admin_client, repository):
    other = create_repository("team/other")[0]
    create_key("ci", "hook", [repository.name])
    form = {"name": "ci", "role": "hook", "repositories": [other.pk]}
    admin_client.post(f"/admin/agnus/apikey/{ApiKey.objects.get().pk}/change/", form)
    assert logged("kind", "repository") == [
        ("key_created", "team/project"),
        ("key_changed", "team/project"),
        ("key_changed", "team/other"),
    ]


def test_a_scope_that_was_filed_under_no_repository_is_found_and_named(admin_client, repository):
    audit.record("key_created", actor="admin", subject="ours", limited_to=[repository.pk])
    audit.record("key_created", actor="admin", subject="theirs", limited_to=[0])
    page = admin_client.get(PAGE, {"repository": repository.name}).text
    assert ("limited_to: [&quot;team/project&quot;]" in page, "theirs" in page) == (True, False)


def test_a_users_life_is_recorded(admin_client):
    passwords = dict.fromkeys(("password1", "password2"), "rather long words")
    admin_client.post("/admin/auth/user/add/", {"username": "new", **passwords})
    page = f"/admin/auth/user/{User.objects.get(username='new').pk}"
    form = {"username": "new", "is_active": "on", "groups": Group.objects.create(name="Leads").pk}
    admin_client.post(f"{page}/change/", form)
    admin_client.post(f"{page}/password/", passwords)
    admin_client.post(f"{page}/delete/", {"post": "yes"})
    assert logged("kind", "subject", "details__groups") == [
        ("user_created", "new", []),
        ("user_changed", "new", {"from": [], "to": ["Leads"]}),
        ("password_changed", "new", None),
        ("user_deleted", "new", None),
    ]


def test_a_retry_is_recorded_once_under_its_repository(admin_client, repository):
    job = repository.jobs.create(name="review", state="failed")
    for _ in range(2):
        admin_client.post("/admin/agnus/job/", {"action": "retry", "_selected_action": job.pk})
    assert logged("kind", "repository", "subject") == [("job_retried", "team/project", str(job))]
