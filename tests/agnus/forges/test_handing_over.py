"""Opening, labelling and assigning a pull request, on every forge."""

from dataclasses import replace

from agnus.forges.values import NewPull
from tests.agnus.forges.scene import Scene


def test_opens_a_pull_request_once(forge, server, projects):
    scene = Scene(server, projects(server), opened=False)
    new = NewPull(head=scene.branch, base="main", title="Fix it", description="Because ✓")
    opened = forge.open_pull(scene.name, new)
    assert (opened.title, opened.description, opened.head_sha) == ("Fix it", "Because ✓", scene.sha)
    again = forge.open_pull(scene.name, replace(new, title="Other"))
    assert (again.number, again.title) == (opened.number, "Fix it")
    scene.repository.close_pull(opened.number)
    assert forge.open_pull(scene.name, new).number != opened.number


def test_labels_once_and_requests_the_reviewers_that_it_can(forge, server):
    scene = Scene(server)
    scene.repository.add_collaborator(server.bot)  # Gitea lets no outsider request a review
    # On GitLab, labels differ by their case.
    for label in (
        "Needs a person",
        "Needs a person" if server.kind == "gitlab" else "needs a person",
    ):
        forge.add_label(scene.name, scene.number, label)
        refused = ["nobody"] if server.kind == "gitlab" else ["nobody", "author"]
        logins = [*refused, "maintainer"]
        assert forge.request_reviewers(scene.name, scene.number, logins) == refused
    pull = scene.repository.pull(scene.number)
    assert [each["name"] for each in pull["labels"]] == ["Needs a person"]
    assert [each["login"] for each in pull["requested_reviewers"]] == ["maintainer"]
