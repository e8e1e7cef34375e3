import json
from urllib.parse import parse_qs, urlsplit

import pytest

from agnus.models import Connection, NewApp, Provider, Repository, StoredEndpoint
from tests.support.browser import sign_in
from tests.support.model import error
from tests.support.pull import PROJECT, Pull, finding


@pytest.fixture
def empty(service, model, monkeypatch):
    for name in model.env:
        monkeypatch.delenv(name)
    return service


def test_from_nothing_to_the_first_review(empty, github, model, admin_user, page, live_server):
    team = github.create_organisation()
    pilot, rest = (github.create_repository(PROJECT, organisation=team) for _ in range(2))
    pull = Pull(pilot)
    sign_in(page, live_server.url)
    page.click("text=Set up Agnus")
    page.fill("[name=model-base_url]", model.env["OPENAI_BASE_URL"])
    page.fill("[name=model-model]", model.name)
    page.fill("[name=model-api_key]", model.key)
    page.click("text=Test and save")
    page.click("text=Connect with a token")
    page.fill("[name=token-url]", f"{github.url}/{team}")
    page.fill("[name=token-token]", github.bot.token)
    page.click("text=Connect and install the webhook")
    page.select_option("[name=mode-repositories]", label=pilot.name)
    page.click("text=Turn reviews on")
    page.fill("[name=review-number]", str(pull.number))
    model.reply([finding()])
    page.click("text=Review it")
    page.wait_for_selector("text=waiting for a worker")
    empty.work()
    page.reload()
    assert "divides by zero" in page.inner_text(".finding")
    modes = [Repository.named(each.name).effective_mode for each in (pilot, rest)]
    assert (pull.state(), modes) == ("success", ["advisory", "off"])


def test_a_model_that_does_not_answer_is_not_stored(empty, model, admin_client):
    model.respond = lambda _: error(401)
    sent = {"base_url": model.env["OPENAI_BASE_URL"], "model": "any", "api_key": "mistyped-key"}
    answer = admin_client.post(
        "/setup/", {"step": "model"} | {f"model-{k}": v for k, v in sent.items()}
    )
    assert ("401" in answer.text, "mistyped-key" in answer.text) == (True, False)
    assert not StoredEndpoint.objects.exists()


def test_a_github_app_is_made_from_a_manifest(empty, github, admin_client):
    team = github.create_organisation()
    github.create_repository(organisation=team)
    form = admin_client.post("/setup/", {"step": "app", "app-url": f"{github.url}/{team}"}).context
    manifest, address = json.loads(form["manifest"]), urlsplit(form["address"])
    assert address.path == f"/organizations/{team}/settings/apps/new"
    github.app.codes["once"] = team
    back = urlsplit(manifest["redirect_url"]).path
    admin_client.get(back, {"code": "once", "state": "forged"})
    assert not NewApp.objects.exists()
    admin_client.get(back, {"code": "once", "state": parse_qs(address.query)["state"]})
    assert manifest["callback_urls"] == [Provider.objects.get().callback_url]

    installed = {"step": "installed", "installed-app": NewApp.objects.get().pk}
    assert "Could not connect" in admin_client.post("/setup/", installed).text
    github.app.install(team)
    admin_client.post("/setup/", installed)
    connection = Connection.objects.get()
    assert (connection.account, connection.webhook_secret) == ("agnus[bot]", "hook secret")
    assert (Repository.objects.get().effective_mode, NewApp.objects.count()) == ("off", 0)
