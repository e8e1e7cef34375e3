"""What every forge promises, against real Gitea and the stand-ins for the others."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from agnus.forges.protocol import ForgeRefused, NotOnForge
from agnus.forges.values import RemotePull, StatusState
from tests.agnus.forges.scene import Scene, connect, remark
from tests.support.pull import PROJECT, Pull
from tests.support.waiting import wait_until


def test_reads_a_pull_request(forge, scene):
    assert forge.pull(scene.name, scene.number) == RemotePull(
        number=scene.number,
        title="A change",
        description="",
        author="author",
        head_sha=scene.sha,
        base_ref="main",
        base_sha=scene.base,
        draft=False,
        open=True,
        merged=False,
    )
    scene.repository.merge_pull(scene.number)
    merged = forge.pull(scene.name, scene.number)
    assert (merged.open, merged.merged, merged.head_sha) == (False, True, scene.sha)

    committed = forge.committed_at(scene.name, scene.sha)
    assert committed.timestamp() == int(scene.clone.git("show", "-s", "--format=%ct"))
    listed = {each.pull.number: each for each in forge.updated_pulls(scene.name, committed)}
    assert replace(listed[scene.number].pull, base_sha=merged.base_sha) == merged
    assert committed <= listed[scene.number].opened_at <= listed[scene.number].updated_at
    assert forge.updated_pulls(scene.name, committed + timedelta(hours=1)) == []


def test_a_push_brings_a_pull_request_to_the_top_of_the_list(forge, scene):
    start = forge.committed_at(scene.name, scene.sha)
    # The forge's times are whole seconds.
    later = forge.updated_pulls(scene.name, start)[0].updated_at + timedelta(seconds=1)
    wait_until(lambda: datetime.now(UTC) > later, "the next second")
    sha = scene.clone.commit({})
    scene.clone.push()

    def heads():
        return [each.pull.head_sha for each in forge.updated_pulls(scene.name, later)]

    wait_until(lambda: sha in heads(), "the push to be listed")


def test_an_owners_activity_names_the_repositories_that_changed(forge, server):
    owner, start = server.create_organisation(), datetime.now(UTC) - timedelta(minutes=1)
    busy, _ = (server.create_repository(PROJECT, organisation=owner) for _ in range(2))
    Pull(busy)
    ((name, at),) = wait_until(lambda: forge.activity(owner, start), "it to be listed")
    assert (name, at > start) == (busy.name, True)
    assert forge.activity(owner, at + timedelta(hours=1)) == []


def test_publishing_takes_one_call_a_step_where_the_forge_allows(forge, scene, server):
    forge.pull(scene.name, scene.number)
    remarks = [remark(2), remark(3)]  # an added line, and an unchanged one
    assert forge.post_review(scene.name, scene.number, scene.sha, "Summary", remarks) == []
    comment_id = forge.post_comment(scene.name, scene.number, "First")
    forge.edit_comment(scene.name, scene.number, comment_id, "Second ✓")
    forge.set_status(scene.name, scene.sha, StatusState.SUCCESS, "Fine", "")
    assert forge.calls == 5 or server.kind == "gitlab"
    [comment] = forge.comments(scene.name, scene.number)
    assert (comment.id, comment.author, comment.body) == (comment_id, forge.account(), "Second ✓")
    inline = scene.repository.inline_comments(scene.number)
    assert sorted(each["line" if scene.on_stand_in else "position"] for each in inline) == [2, 3]


def test_status_keeps_its_state_and_is_cut_to_fit(forge, scene, server):
    assert forge.status(scene.name, scene.sha) is None
    for state in StatusState:
        forge.set_status(
            scene.name, scene.sha, state, "🐑 é" * 500, "http://agnus.test/1", scene.number
        )
        status = scene.repository.status(scene.sha)
        shown = "failure" if (server.kind, state) == ("gitlab", "error") else state
        assert status["state" if scene.on_stand_in else "status"] == shown
        assert forge.status(scene.name, scene.sha) == shown
    assert len(status["description"]) == forge.description_cap
    assert status["target_url"] == "http://agnus.test/1"


def test_inline_comment_can_be_edited(forge, scene):
    [comment] = scene.review(forge)
    forge.edit_review_comment(scene.name, scene.number, comment.id, "Fixed")
    forge.set_thread_resolved(scene.name, scene.number, comment.id, True)
    assert [each.body for each in forge.review_comments(scene.name, scene.number)] == ["Fixed"]
    assert forge.comments(scene.name, scene.number) == []


def test_reply_belongs_to_the_thread_it_answers(forge, scene, server):
    scene.review(forge, remark(2), remark(3))
    first, second, third = scene.review(forge, remark(2, "Another matter"))
    scene.reply(server.author, first.id, "Intended")
    threads = [each.thread_id for each in forge.review_comments(scene.name, scene.number)]
    assert threads == [first.id, second.id, third.id, first.id]


def test_recent_comments_include_replies_in_threads(forge, scene, server):
    [comment] = scene.review(forge)
    scene.reply(server.author, comment.id, "/agnus dismiss wrong")
    since = datetime.now(UTC) - timedelta(minutes=5)
    found = forge.recent_comments(scene.name, since, [scene.number], [scene.number])
    assert (scene.number, "/agnus dismiss wrong") in [(n, each.body) for n, each in found]


def test_only_thumbs_count_as_reactions(forge, scene, server):
    [comment] = scene.review(forge)
    assert forge.reactions(scene.name, scene.number, comment.id) == []
    scene.react(server.author, comment.id, "+1")
    scene.react(server.author, comment.id, "heart")
    scene.react(server.stranger, comment.id, "-1")
    reactions = forge.reactions(scene.name, scene.number, comment.id)
    assert {(r.author, r.approves) for r in reactions} == {("author", True), ("stranger", False)}
    assert len({reaction.id for reaction in reactions}) == 2
    assert forge.reactions(scene.name, scene.number, comment.id) == reactions
    assert forge.review_comments(scene.name, scene.number)[0].may_have_reactions


def test_long_conversation_is_read_whole(forge, scene, pages_of_two):
    bodies = [f"Comment {number}" for number in range(5)]
    for body in bodies:
        forge.post_comment(scene.name, scene.number, body)
    assert [each.body for each in forge.comments(scene.name, scene.number)] == bodies


@pytest.mark.parametrize("ours", ["bot", "author"])
def test_knows_who_can_write_with_or_without_admin_access(server, projects, ours):
    repository = projects(server)
    repository.add_collaborator(server.stranger, "read")
    forge = connect(server, getattr(server, ours))
    logins = ["maintainer", "author", "stranger", "nobody", "../x", ".."]
    writers = [login for login in logins if forge.can_write(repository.name, login)]
    assert writers == ["maintainer", "author"]


def test_lists_repositories_of_an_organisation_or_a_person(forge, server):
    team = server.create_organisation()
    ours = server.create_repository(organisation=team, private=True)
    personal = server.create_repository(private=True)
    [listed] = forge.repositories(team)
    assert (listed.name, listed.private) == (ours.name, True)
    assert forge.repository(ours.name.upper()) == listed
    assert personal.name in [each.name for each in forge.repositories("maintainer")]
    with pytest.raises(NotOnForge):
        forge.repositories("nobody")


def test_remote_fetches_a_private_pull_request(forge, server):
    scene = Scene(server, private=True)
    remote = forge.remote(scene.name)
    header = f"http.extraHeader=Authorization: {remote.authorization}"
    refs = scene.clone.git(
        "-c", header, "ls-remote", remote.url, remote.head_ref.format(number=scene.number)
    )
    assert refs.startswith(scene.sha)
    assert server.bot.token not in remote.url + repr(remote)


def test_pull_request_from_a_fork_is_reviewed_in_the_base_repository(forge, server):
    repository = server.create_repository()
    clone = repository.fork(server.stranger).clone(server.stranger)
    clone.branch("change")
    sha = clone.commit({"app.py": "x = 1\ny = 2\n"})
    clone.push()
    number = repository.open_pull(server.stranger, "stranger:change")
    forge.post_review(repository.name, number, sha, "Summary", [remark()])
    forge.set_status(repository.name, sha, StatusState.FAILURE, "One problem", "", number)
    assert forge.pull(repository.name, number).head_sha == sha
    assert repository.status(sha)["description"] == "One problem"
    ref = forge.remote(repository.name).head_ref.format(number=number)
    assert repository.clone(server.author).git("ls-remote", "origin", ref)[:40] == sha


def test_renamed_repository_is_followed(forge, server):
    scene = Scene(server)
    renamed = f"renamed-{scene.name[-8:]}"
    if scene.on_stand_in:
        scene.repository.rename(renamed)
    else:
        scene.repository.api("PATCH", "", json={"name": renamed})
    forge.post_comment(scene.name, scene.number, "Still here")
    assert forge.repository(scene.name).name == f"maintainer/{renamed}"
    assert [each.body for each in forge.comments(scene.name, scene.number)] == ["Still here"]


@pytest.mark.parametrize("name", ["maintainer/none", "x", "../user", "a/b?c#d", "a/../../user"])
def test_unknown_repository_is_not_on_the_forge(forge, name):
    with pytest.raises(NotOnForge):
        forge.repository(name)


@pytest.mark.parametrize("token", ["wrong" * 8, "wrong\nwrong", "wröng-wrong", ""])
def test_bad_token_is_refused_and_never_quoted(server, token):
    with pytest.raises(ForgeRefused) as refusal:
        connect(server, token=token).account()
    assert "wrong" not in str(refusal.value)


def test_token_saved_with_a_newline_works(server):
    assert connect(server, token=f"{server.bot.token}\r\n").account() == "agnus"


def test_our_reply_and_the_answer_to_it_stay_in_the_thread(forge, scene, server):
    (first,) = scene.review(forge)
    assert (first.path, first.line) == ("app.py", 2)
    forge.reply(scene.name, scene.number, first, "Ours", 0)
    ours = forge.review_comments(scene.name, scene.number)[-1]
    scene.reply(server.author, ours.id, "Theirs")
    thread = forge.review_comments(scene.name, scene.number)
    assert [(each.body.split()[0], each.thread_id) for each in thread[1:]] == [
        ("Ours", first.id),
        ("Theirs", first.id),
    ]


def test_an_issue_is_read_and_a_pull_request_is_none(forge, scene, server):
    number = scene.repository.open_issue(server.author, "Paging", "Twenty a page.")
    issue = forge.issue(scene.name, number)
    assert (issue.title, issue.description) == ("Paging", "Twenty a page.")
    if server.kind != "gitlab":  # which numbers the two apart
        assert forge.issue(scene.name, scene.number) is None


def test_a_pull_request_can_be_closed(forge, scene):
    forge.close_pull(scene.name, scene.number)
    closed = forge.pull(scene.name, scene.number)
    assert (closed.open, closed.merged) == (False, False)


def test_a_missing_webhook_is_noticed(forge, scene, inbox):
    forge.install_webhook(scene.name, inbox.url, "secret")
    assert forge.webhook_fault(scene.name, scene.name, inbox.url) == ""
    forge.remove_webhook(scene.name, inbox.url)
    assert "has no webhook" in forge.webhook_fault(scene.name, scene.name, inbox.url)


def test_a_person_is_a_member_of_what_they_were_given_and_not_of_what_is_public(server, forge):
    team = server.create_organisation()
    public = forge.repository(server.create_repository(organisation=team).name).forge_id
    owner, author, stranger = (
        connect(server, each).membership()
        for each in (server.maintainer, server.author, server.stranger)
    )
    assert [public in each.repositories for each in (owner, author, stranger)] == [
        True,
        True,
        False,
    ]
    assert [team in each.groups for each in (owner, author, stranger)] == [True, False, False]
    assert (author.login, author.user_id.isdecimal()) == ("author", True)
