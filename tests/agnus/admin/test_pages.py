import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.urls import reverse

from agnus.models import Connection, Job, Repository
from tests.support.accounts import JsonClient
from tests.support.submissions import run_jobs, submit

CONNECT = "/admin/agnus/connection/add/"


def page_of(model, view, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=arguments)


@pytest.fixture
def pages(api, repository, admin_user, transactional_db):
    """Each list in admin, and one record of each kind that a review makes."""
    credentials = dict.fromkeys(("token", "private_key", "webhook_secret"), "never-shown")
    repository.connection = Connection.objects.create(kind="gitea", **credentials)
    repository.save()
    Group.objects.create(name="readers")
    submit(api(), repository)
    run_jobs()
    models = admin.site._registry
    rows = filter(None, (model.objects.first() for model in models))
    records = [page_of(type(row), "change", row.pk) for row in rows]
    return [*(page_of(model, "changelist") for model in models), *records]


@pytest.fixture
def staff(client, db):
    user = User.objects.create_user("stranger", is_staff=True)
    client.force_login(user)
    return user


def test_every_page_loads_and_shows_no_credential(pages, admin_client):
    forms = [page_of(model, "add") for model in (Repository, Connection, User, Group)]
    for url in ["/admin/", *pages, *forms]:
        answer = admin_client.get(url, follow=True)
        assert (url, answer.status_code) == (url, 200)
        assert "never-shown" not in answer.text


def test_pages_open_only_with_view_rights(pages, staff, client):
    assert {client.get(url).status_code for url in pages} == {403}
    staff.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    assert {client.get(url, follow=True).status_code for url in ["/admin/", *pages]} == {200}
    assert client.post(CONNECT).status_code == 403
    assert client.post("/admin/agnus/apikey/add/").status_code == 403


def test_the_index_tells_a_new_user_what_to_do(admin_client):
    assert "Connect your first repository" in admin_client.get("/admin/").text
    admin_client.post("/admin/agnus/repository/add/", {"name": "team/new"})
    assert "Connect your first repository" not in admin_client.get("/admin/").text


def test_a_repeated_repository_name_is_refused(admin_client, repository):
    answer = admin_client.post("/admin/agnus/repository/add/", {"name": "TEAM/project"})
    assert "A repository with this name exists." in answer.text


def test_the_form_connects_a_repository(admin_client, gitea):
    remote = gitea.create_repository()
    form = {"url": remote.url, "kind": "gitea", "token": gitea.bot.token}
    assert f"Connected {remote.url}" in admin_client.post(CONNECT, form, follow=True).text
    assert len(remote.api("GET", "/hooks")) == 1


def test_a_refused_form_says_why_and_sends_no_credential_back(admin_client):
    credentials = dict.fromkeys(("token", "private_key", "webhook_secret"), "never-shown")
    answer = admin_client.post(CONNECT, {"url": "team/project", "kind": "github", **credentials})
    assert "starting with https" in answer.text
    assert "never-shown" not in answer.text


def test_a_new_key_is_shown_once_and_works(admin_client, repository):
    form = {"name": "ci", "role": "hook", "repositories": [repository.pk]}
    answer = admin_client.post("/admin/agnus/apikey/add/", form)
    key = re.search(r">(agnus_[\w-]{43})<", answer.text)[1]
    assert "no-store" in answer["Cache-Control"]
    assert JsonClient(key).get("/api/v1/repositories").json()["total"] == 1
    assert key not in admin_client.get("/admin/agnus/apikey/").text


def test_a_failed_job_is_retried_only_by_those_who_may(admin_client, staff, client):
    job = Job.objects.create(name="ping", state="failed", last_error="It broke.")
    retry = {"action": "retry", "_selected_action": job.pk}
    staff.user_permissions.set(Permission.objects.filter(codename="view_job"))
    assert "1 job failed" in client.get("/admin/").text
    assert "It broke." in client.post("/admin/agnus/job/", retry, follow=True).text
    assert Job.objects.get().state == "failed"
    admin_client.post("/admin/agnus/job/", retry)
    assert Job.objects.get().state == "queued"
