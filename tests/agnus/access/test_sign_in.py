"""Through a real Gitea, both as a forge and as an OpenID Connect provider."""

import re
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from agnus.forges.values import ForgeKind
from agnus.models import Grant, Identity, Provider, Repository
from agnus.repositories.connect import connect
from tests.support.pull import PROJECT, Pull, finding


@pytest.fixture
def provider(db, gitea, settings):
    def register(kind="gitea"):
        stored = Provider(name=kind.capitalize(), slug=kind, kind=kind, url=gitea.url)
        app = {"name": secrets.token_hex(4), "redirect_uris": [stored.callback_url]}
        app |= {"confidential_client": True}
        made = gitea.api("POST", "/user/applications/oauth2", json=app)
        stored.client_id, stored.client_secret = made["client_id"], made["client_secret"]
        stored.scopes = "openid profile email groups"
        stored.save()
        return stored

    return register


@pytest.fixture
def sign_in(client, gitea):
    def through(provider, person, **sent):
        web, token = gitea.browser_of(person)
        answer = web.get(client.post(f"/sign-in/{provider.slug}/", sent)["Location"])
        if answer.status_code == 200:
            asked = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', answer.text))
            answer = web.post(
                "/login/oauth/grant", data=asked | {"granted": "true", "_csrf": token}
            )
        back = urlsplit(answer.headers["Location"])
        return client.get(f"{back.path}?{back.query}", follow=True)

    return through


@pytest.fixture(scope="module")
def team(gitea):
    """Its name, a private repository on which `author` collaborates, and a public one."""
    name = gitea.create_organisation()
    return name, *(gitea.create_repository(organisation=name, private=p) for p in (True, False))


@pytest.fixture
def connected(db, gitea, team):
    connect(f"{gitea.url}/{team[0]}", kind=ForgeKind.GITEA, token=gitea.bot.token)
    return [Repository.named(each.name) for each in team[1:]]


def reads(client, repository):
    return client.get(f"/repositories/{repository.pk}/settings/").status_code == 200


def after(**time):
    Identity.objects.update(checked_at=F("checked_at") - timedelta(**time))


def test_a_stranger_who_can_read_a_public_repository_stays_out(connected, provider, sign_in, gitea):
    answer = sign_in(provider(), gitea.stranger)
    assert "neither a member of a connected organisation" in answer.text
    assert (User.objects.count(), answer.wsgi_request.user.is_authenticated) == (0, False)


def test_access_follows_the_forge_within_a_quarter_of_an_hour(
    connected, team, provider, sign_in, gitea, client
):
    private, public = connected
    person = gitea.create_user(f"person-{secrets.token_hex(4)}")
    team[1].add_collaborator(person, "read")
    sign_in(provider(), person)
    assert (reads(client, private), reads(client, public)) == (True, True)

    team[2].add_collaborator(person, "write")  # Gitea does not list one that anyone may read
    team[1].api("DELETE", f"/collaborators/{person.name}")
    after(minutes=15)
    Identity.objects.update(token="expired")  # so it has to be renewed
    assert (reads(client, private), reads(client, public)) == (False, True)

    team[2].api("DELETE", f"/collaborators/{person.name}")
    after(minutes=15)
    assert client.get("/account/")["Location"].startswith("/admin/login/")


def test_a_forge_that_is_down_hides_its_repositories(
    connected, provider, sign_in, gitea, client, github
):
    sign_in(provider(), gitea.author)
    after(minutes=15)
    github.faults.fail(status=500)
    Provider.objects.update(url=github.url)
    assert not reads(client, connected[0])
    assert "does not answer" in client.get("/account/").text


def test_only_the_id_matches_an_account(connected, provider, sign_in, gitea, team):
    forge, name = provider(), f"person-{secrets.token_hex(4)}"
    person = gitea.create_user(name)
    team[1].add_collaborator(person)
    email = gitea.api("GET", f"/users/{name}")["email"]
    lookalikes = [User.objects.create_superuser(each, email) for each in (name, f"{name}@gitea")]
    first = sign_in(forge, person).wsgi_request.user
    assert (first in lookalikes, first.username) == (False, f"{name}-2@gitea")
    gitea.api("POST", f"/admin/users/{name}/rename", json={"new_username": f"{name}x"})
    assert sign_in(forge, person).wsgi_request.user == first

    User.objects.filter(pk=first.pk).update(is_active=False)
    assert "deactivated" in sign_in(forge, person).text


def test_openid_gives_what_its_groups_and_a_linked_forge_give(
    connected, team, provider, sign_in, gitea, client
):
    company, forge = provider("oidc"), provider()
    assert "cannot read any repository yet" in sign_in(company, gitea.author).text
    sign_in(forge, gitea.author, link="")
    assert (reads(client, connected[0]), User.objects.count()) == (True, 1)
    after(hours=12)
    assert client.get("/account/")["Location"].startswith("/admin/login/")

    grant = Grant.objects.create(role="admin", provider=company, group=f"{team[0]}:owners")
    sign_in(company, gitea.maintainer)
    assert client.get("/setup/").status_code == 200
    grant.delete()
    assert client.get("/setup/").status_code == 403


def test_a_callback_that_was_not_asked_for_signs_nobody_in(provider, client):
    answer = client.get(f"/sign-in/{provider().slug}/callback/?code=x&state=y", follow=True)
    assert "has expired" in answer.text


def test_a_provider_that_is_down_is_named(db, client, github):
    Provider.objects.create(name="Company", slug="company", kind="oidc", url=f"{github.url}/none")
    assert "Signing in through Company failed" in client.post("/sign-in/company/", follow=True).text


def test_passwords_can_be_turned_off(admin_client, admin_user, client, settings):
    settings.PASSWORD_LOGIN = False
    assert admin_client.get("/admin/").status_code == 302
    answer = client.post("/admin/login/", {"username": "admin", "password": "password"})
    assert (answer.status_code, 'name="password"' in answer.text) == (200, False)


def test_an_author_follows_the_link_signs_in_and_dismisses(service, provider, gitea, page, model):
    repository = gitea.create_repository(PROJECT, private=True)
    connect(repository.url, kind=ForgeKind.GITEA, token=gitea.bot.token)
    provider()
    model.reply([finding()])
    pull = Pull(repository)
    service.work_until(lambda: pull.state() == "failure")

    page.goto(repository.status(pull.sha)["target_url"])
    page.click("text=Sign in with Gitea")
    page.fill("[name=user_name]", "author")
    page.fill("[name=password]", gitea.author.password)
    page.press("[name=password]", "Enter")
    page.click("#authorize-app")
    assert "line_2 = line_1 / 0" in page.inner_text(".finding .flagged")
    page.press("summary:text('Not helpful')", "Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("It is never zero.\n")
    assert "dismissed by author" in page.text_content("h3:has-text('dismissed')")
    service.work()
    assert pull.state() == "success"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
