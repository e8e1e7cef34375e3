from contextlib import closing

from agnus.forges.gitea import client as gitea_client
from agnus.forges.github import history
from agnus.forges.gitlab import client as gitlab_client
from tests.agnus.forges.scene import Scene, connect, remark


def test_recent_threads_come_with_replies_and_outcome(server, forge):
    scene = Scene(server)
    with closing(connect(server, server.maintainer)) as reviewer:
        (first,) = scene.review(reviewer, remark(body="Name this"))
    scene.reply(server.author, first.id, "Done")
    scene.repository.merge_pull(scene.number)
    (thread,) = forge.recent_threads(scene.name)
    assert (thread.number, thread.path) == (scene.number, "app.py")
    assert (thread.merged, thread.resolved) == (True, False)
    said = [(each.author, each.body) for each in thread.comments]
    assert said == [("maintainer", "Name this"), ("author", "Done")]
    assert (thread.comments[0].id, thread.comments[0].created_at) == (first.id, first.created_at)


def test_a_long_history_costs_a_bounded_number_of_calls(server, forge, projects, monkeypatch):
    monkeypatch.setattr(gitea_client, "MAX_HISTORY_CALLS", 2)
    monkeypatch.setattr(gitlab_client, "RECENT_PULLS", 1)
    monkeypatch.setattr(history, "PAGES", 1)
    monkeypatch.setattr(history, "PULLS_A_PAGE", 1)
    for _ in range(2):
        scene = Scene(server, projects(server))
        scene.review(forge)
    forge.calls = 0
    assert len(forge.recent_threads(scene.name)) == 1
    assert forge.calls <= 3
