import pytest
from django.contrib.auth.models import User

from agnus.access.sight import sight_of
from agnus.models import Grant, Provider, Repository
from agnus.repositories.connect import create_repository
from feedback.models import Proposal
from rules.models import Rule
from tests.support.people import member
from tests.support.proposals import pending_proposal, stored_rule


@pytest.fixture
def repositories(db):
    return [create_repository(name)[0] for name in ("team/one", "team/two", "other/three")]


def sight(user):
    """The names that they read, and those that they curate."""
    seen = sight_of(User.objects.get(pk=user.pk))
    reaches = (seen.reads, seen.curates)
    return [
        sorted(str(r).split("/")[1] for r in each.narrow(Repository.objects.all()))
        for each in reaches
    ]


def test_a_curators_grant_never_shows_what_the_forge_hides(repositories):
    one, _, three = repositories
    user = member(one, three, groups=["Team/Leads"])
    provider = Provider.objects.get()
    Grant.objects.create(
        role="curator", provider=provider, group="team/leads", organisation=one.organisation
    )
    assert sight(user) == [["one", "three"], ["one"]]


def test_a_hand_made_account_keeps_all_until_its_first_grant_and_never_gets_it_back(
    repositories, admin_client
):
    user = User.objects.create_user("curator", is_staff=True)
    assert sight(user)[0] == ["one", "three", "two"]
    grant = {"role": "reader and curator", "user": user.pk, "repository": repositories[0].pk}
    assert admin_client.post("/admin/agnus/grant/add/", grant).status_code == 302
    assert sight(user) == [["one"], ["one"]]
    repositories[0].delete()
    assert sight(user) == [[], []]


def test_the_same_id_on_another_forge_gives_nothing(repositories):
    user = member(repositories[0])
    Repository.objects.filter(pk=repositories[1].pk).update(
        base_url="https://else.example", forge_id=repositories[0].forge_id
    )
    assert sight(user)[0] == ["one"]


def test_an_organisations_rule_is_read_from_one_repository_and_changed_from_all(
    repositories, client
):
    one, two, _ = repositories
    rule, proposal = stored_rule(one, "Never print."), pending_proposal(two, "Log in team/two.")
    Rule.objects.filter(pk=rule.pk).update(repository=None)
    Proposal.objects.update(repository=None)
    own = stored_rule(two, "Print in team/two.")
    Rule.objects.filter(pk=own.pk).update(overrides=rule)
    new = {"statement": "Close files.", "category": "style", "severity": "info", "status": "active"}
    for login, readable, is_whole in (("some", [one], False), ("all", [one, two], True)):
        user = member(*readable, login=login)
        Grant.objects.create(role="curator", user=user, organisation=one.organisation)
        client.force_login(user)
        page = client.get(f"/admin/rules/rule/{rule.pk}/change/").text
        added = client.post("/admin/rules/rule/add/", new | {"organisation": one.organisation_id})
        evidence = client.get(f"/admin/feedback/proposal/{proposal.pk}/change/")
        assert "Never print." in page
        assert {"team/two" in page, 'name="_save"' in page} == {is_whole}
        assert {added.status_code == 302, evidence.status_code == 200} == {is_whole}


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"kind": "oidc", "url": "http://login.example"}, "must start with https://"),
        ({"kind": "github", "url": "https://github.com"}, "Connect this forge first"),
        ({"kind": "oidc", "url": "https://login.example", "new_secret": ""}, "secret"),
    ],
)
def test_a_provider_that_cannot_work_is_refused(admin_client, sent, cause):
    form = {"name": "A", "slug": "a", "client_id": "a", "new_secret": "b"}
    form |= {"scopes": "openid", "groups_claim": "groups"}
    answer = admin_client.post("/admin/agnus/provider/add/", form | sent)
    assert cause in str(answer.context["errors"])
