"""Nested paths, and one path on two forges."""

import pytest

from agnus.config.tags import TaggedRepositories
from agnus.models import Repository
from agnus.repositories.connect import create_repository
from agnus.repositories.identity import meant_by
from tests.support.pull import PROJECT, Pull, finding
from tests.support.service import Service


def test_each_is_reviewed_on_its_own_forge_under_a_lasting_name(
    service, github, gitlab, model, api
):
    other, path = Service(gitlab, model), "maintainer/shop"
    first = service.connect(github.create_repository(PROJECT, name=path))
    second = other.connect(gitlab.create_repository(PROJECT, name=path))
    model.reply([finding()])
    pulls = [Pull(first), Pull(second)]
    service.work()
    pulls[1].comment(gitlab.author, "/agnus dismiss")
    other.connect(second)
    service.work()
    assert [each.state() for each in pulls] == ["failure", "success"]
    names = [path, f"{path}@127.0.0.1"]
    forges = [api().get(f"/api/v1/repositories/{name}").json()["forge"] for name in names]
    assert (forges, Repository.objects.count()) == (["github", "gitlab"], 2)


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        ("team/shop", "team/shop"),
        ("team/shop@github.com", "team/shop"),
        ("team/shop@gitlab.example.com", "team/shop@gitlab.example.com"),
        ("team/web/site@gitlab.example.com", "team/web/site"),
        ("code/team/tools@git.example.com", "team/tools"),
        ("team/web/site@github.com", None),
        ("team/shop@github-work", "team/shop"),
        ("team/shop@ssh.github.com", "team/shop"),
        ("team/shop@git.example.com", None),
        ("other/team/shop@gitlab.example.com", None),
    ],
)
def test_a_checkout_finds_its_repository(db, asked, meant):
    for name, base_url in {
        "team/shop": "https://github.com",
        "team/shop@gitlab.example.com": "https://gitlab.example.com",
        "team/web/site": "https://gitlab.example.com",
        "team/tools": "https://git.example.com/code",
    }.items():
        Repository.objects.filter(pk=create_repository(name)[0].pk).update(base_url=base_url)
    found = meant_by(asked, Repository.objects.all())
    assert (found and found.name) == meant


def test_a_nested_name_has_its_route(api):
    admin = api("admin")
    assert admin.post("/api/v1/repositories", {"name": "team/web/site"}).status_code == 201
    assert (
        admin.patch("/api/v1/repositories/team/web/site", {"mode": "off"}).json()["mode"] == "off"
    )


@pytest.mark.parametrize("name", ["clinic/records@gitlab.com", "clinic/a/b", "git/clinic/records"])
def test_policy_follows_the_path(name):
    assert TaggedRepositories(phi=("clinic/records", "clinic/a/*")).tags(name) == {"phi"}


def test_a_route_changes_no_other_repository(api):
    create_repository("team/local")
    assert (
        api("admin").patch("/api/v1/repositories/clinic/team/local", {"mode": "off"}).status_code
        == 404
    )
