from uuid import uuid4

import pytest

from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.models import AuditEvent, Connection, Repository
from agnus.repositories.connect import connect, disconnect

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def remote(gitea):
    return gitea.create_repository(organisation=gitea.create_organisation())


def connect_as_bot(gitea, url, **options):
    return connect(url, **{"kind": ForgeKind.GITEA, "token": gitea.bot.token, **options})


def test_every_spelling_makes_one_connection_and_one_webhook(gitea, remote):
    url = remote.url
    for spelling in (url, f"{url}/", f"{url}.git", f" {url}?tab=readme#top\n", url.upper()):
        connect_as_bot(gitea, spelling)
    assert Connection.objects.get().repositories.get().name == remote.name
    assert len(remote.api("GET", "/hooks")) == 1


def test_an_organisation_brings_its_repositories_and_a_mode(gitea, remote):
    connect_as_bot(gitea, f"{gitea.url}/{remote.owner}", mode="silent")
    assert Repository.named(remote.name).effective_mode == "silent"


def test_a_bad_token_does_not_replace_a_good_one(gitea, remote):
    connect_as_bot(gitea, remote.url)
    with pytest.raises(BadInput, match="401"):
        connect_as_bot(gitea, remote.url, token="wrong")
    assert Connection.objects.get().token == gitea.bot.token


def test_nothing_is_kept_if_the_webhook_is_refused(gitea, remote):
    with pytest.raises(BadInput, match="Could not connect"):
        connect_as_bot(gitea, remote.url, token=gitea.author.token)
    assert not Connection.objects.exists()
    assert not Repository.objects.exists()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("team/project", "starting with https"),
        ("git@{host}:team/project.git", "starting with https"),
        ("http://user:word@{host}/team/project", "no user or password"),
        ("http://{host}", "address of a repository"),
        ("http://{host}/team/project/pulls/1", "address of a repository"),
        ("http://{host}/team/missing", "404"),
    ],
)
def test_a_wrong_address_is_explained(gitea, url, cause):
    with pytest.raises(BadInput, match=cause):
        connect_as_bot(gitea, url.format(host=gitea.url.removeprefix("http://")))


def token_with(gitea, *scopes):
    login = (gitea.bot.name, gitea.bot.password)
    sent = {"name": uuid4().hex, "scopes": ["read:user", *scopes]}
    return gitea._http.post(f"/users/{login[0]}/tokens", auth=login, json=sent).json()["sha1"]


def test_a_token_that_may_not_comment_is_refused_and_leaves_nothing(gitea):
    remote = gitea.create_repository(organisation=gitea.create_organisation())
    with pytest.raises(BadInput, match=r"may not comment \(the scope write:issue\)\.$"):
        connect_as_bot(gitea, remote.url, token=token_with(gitea, "write:repository", "read:issue"))
    reading = token_with(gitea, "write:organization", "read:repository", "write:issue")
    with pytest.raises(BadInput, match="may not post reviews"):
        connect_as_bot(gitea, f"{gitea.url}/{remote.owner}", token=reading)
    assert not Connection.objects.exists()
    assert remote.api("GET", "/hooks") == gitea.api("GET", f"/orgs/{remote.owner}/hooks") == []
    connect_as_bot(gitea, remote.url, token=token_with(gitea, "write:repository", "write:issue"))
    assert remote.api("GET", "/issues") == remote.api("GET", "/issues/comments") == []


@pytest.mark.parametrize(("path", "right"), [("pulls$", "comment"), ("statuses", "set statuses")])
def test_so_is_one_that_github_holds_back(service, github, path, right):
    github.faults.fail("POST", path, status=403, message="Resource not accessible")
    remote = github.create_repository()
    with pytest.raises(BadInput, match=f"may not {right}"):
        service.connect(remote)
    assert (remote.hooks, remote.pulls, remote.statuses) == ([], {}, {})


def test_a_refusal_is_in_plain_words(gitea, remote):
    with pytest.raises(BadInput, match="wrong, expired or revoked") as refusal:
        connect_as_bot(gitea, remote.url, token="wrong")
    assert "{" not in str(refusal.value)


def test_deleting_a_connection_removes_its_webhook_and_is_recorded(gitea, remote, admin_client):
    page = f"/admin/agnus/connection/{connect_as_bot(gitea, remote.url).pk}/delete/"
    connect_as_bot(gitea, remote.url)
    admin_client.post(page, {"post": "yes"})
    assert remote.api("GET", "/hooks") == []
    assert list(AuditEvent.with_names().values_list("kind", "repository")) == [
        ("connection_deleted", remote.name),
        ("connection_created", remote.name),
    ]


def test_a_connection_goes_even_if_its_webhook_cannot(service, github):
    owner = service.connect(github.create_organisation())
    assert disconnect(Connection.objects.get(), actor="admin") == ""
    assert github.organisation_hooks[owner] == []
    service.connect(owner)
    github.faults.fail("GET", "hooks", status=401)
    assert "Remove the webhook" in disconnect(Connection.objects.get(), actor="admin")
    assert not Connection.objects.exists()


def test_a_former_address_does_not_take_the_present_webhook_with_it(service):
    remote = service.repository
    former = Connection.objects.get()
    remote.rename("renamed")
    service.connect(remote)
    assert (disconnect(former, actor="admin"), len(remote.hooks)) == ("", 1)


def test_a_stale_form_does_not_bring_back_an_old_token(gitea, remote, admin_client):
    stale = {"url": remote.url, "kind": "gitea", "token": gitea.bot.token, "seen": 0}
    for _ in range(2):
        assert admin_client.post("/admin/agnus/connection/add/", stale).status_code == 302
    newer = token_with(gitea, "write:repository", "write:issue")
    connect_as_bot(gitea, remote.url, token=newer)
    assert "after this form" in admin_client.post("/admin/agnus/connection/add/", stale).text
    assert Connection.objects.get().token == newer
