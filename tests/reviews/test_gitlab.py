"""Whole reviews on the GitLab stand-in, and what only GitLab needs."""

import json

import pytest
from django.db.models.functions import Now

from agnus.errors import BadInput
from agnus.forges.values import ForgeKind
from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from agnus.limits.buckets import Bucket, draw
from agnus.models import Connection, Job, Repository, SpentToken
from agnus.repositories.connect import connect, disconnect
from agnus.repositories.erase import erase_repository
from feedback.models import Signal
from tests.support.gitlab import events
from tests.support.model import review, saying
from tests.support.pull import FIXED, PROJECT, Pull, app, finding
from tests.support.service import Service
from workers.doctor import checks as doctor

pytestmark = pytest.mark.usefixtures("without_embeddings")


@pytest.fixture
def service(service, gitlab, model):
    service = Service(gitlab, model)
    project = gitlab.create_repository(PROJECT, name="team/shop/backend/api", private=True)
    service.repository = service.connect(project)
    model.reply([finding()])
    yield service
    assert project.quick_actions == []
    assert list(Job.objects.filter(state="failed").values_list("last_error")) == []


def test_the_life_of_a_merge_request(service, gitlab, model):
    fix = finding(end_line=3, replacement="line_2 = 1\nline_3 = 3")
    unchanged = finding(line=5, severity="warning", description="This reads the new value.")
    model.reply([fix, unchanged])
    pull = service.open_pull(draft=True)
    service.work()
    assert service.reviews == []
    pull.repository.mark_ready(pull.number)
    service.work()
    assert (pull.places, len(pull.forge_reviews)) == ([("app.py", 2), ("app.py", 5)], 1)
    assert ("```suggestion:-0+1\nline_2 = 1" in pull.posted, pull.state()) == (True, "failure")

    model.script(saying("hold"))
    pull.reply(gitlab.author, "That is fine.")
    pull.repository.react(gitlab.maintainer, pull.inline[1]["id"], "-1")
    enqueue("poll-reactions")
    service.work()
    assert (len(pull.replies), "(by `maintainer`)" in pull.summary) == (1, True)

    model.reply(fixed=["B1"])
    pull.push(FIXED)
    service.work()
    assert (pull.state(), len(pull.repository.resolved)) == ("success", 2)
    assert "What changed since the last review" in model.prompts[-1]
    pull.repository.merge_pull(pull.number, "squash")
    service.work()
    assert Signal.objects.get(source="merge", finding__line=2).signal == "accepted"


def test_lines_of_a_renamed_file_are_placed_by_both_sides(service, model):
    moved = "import os\nimport sys\n" + app(line_9="os.sep / 0", line_30="sys.path")
    lines = (11, 13, 33)
    model.reply(
        finding(file="b.py", line=n, description=f"Fault {'abc'[i] * 9}.")
        for i, n in enumerate(lines)
    )
    pull = service.reviewed_pull({"app.py": None, "b.py": moved})
    assert pull.places == [("b.py", line) for line in lines]


def test_a_diff_that_is_not_ready_is_waited_for(service, gitlab):
    gitlab.unprepared_reads = 4
    pull = service.open_pull()
    service.work(skip_waits=True)
    assert (pull.places, pull.state()) == ([("app.py", 2)], "failure")


def test_a_draft_that_gitlab_drops_goes_into_the_summary(service, monkeypatch):
    monkeypatch.setattr("agnus.forges.gitlab.notes._old_line", lambda *_: 39)
    pull = service.reviewed_pull()
    assert (pull.inline, "Not posted as line comments" in pull.summary) == ([], True)


def test_an_interrupted_batch_is_posted_once(service, gitlab, model):
    model.reply([finding(), finding(line=3, description="This overflows.")])
    gitlab.faults.drop_after_applying("POST", "/draft_notes$")
    gitlab.faults.drop_after_applying("POST", "/bulk_publish$")
    pull = service.open_pull()
    service.work(skip_waits=True)
    assert pull.places == [("app.py", 2), ("app.py", 3)]


@pytest.mark.parametrize("line", ["/merge", "/clo\rse", "x\r/approve", "```\n````\n/merge\n````"])
def test_no_text_runs_as_a_quick_action(service, gitlab, model, line):
    text = f"A fault.\n\n{line}\n\n"
    remark = finding(description=text, suggestion=text, replacement=f"a = 1\n```\n{line}")
    model.script(review([remark], text, unmet=[text]), saying("answer", text))
    pull = service.reviewed_pull(body=text)
    pull.reply(gitlab.author, "Why?")
    service.work()
    model.script({"title": line, "description": text})
    pull.comment(gitlab.author, f"/agnus describe\n/agnus override {line}")
    service.work()
    assert (len(pull.replies), len(pull.answers), "```suggestion" in pull.posted) == (1, 2, False)


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("kind", ["branch", "detached", "merged-results"])
def test_the_status_gates_the_projects_own_pipeline(service, gitlab, kind, older):
    gitlab.older_statuses, project = older, service.repository
    pull = service.open_pull()
    first = project.start_pipeline(pull.number, kind)
    service.work(skip_waits=True)
    project.finish_pipeline(first)
    assert (project.head_pipeline(pull.number)["id"], project.may_merge(pull.number)) == (
        first,
        False,
    )

    again = project.start_pipeline(pull.number, kind)
    service.work(skip_waits=True)
    project.finish_pipeline(again)
    assert not project.may_merge(pull.number)
    pull.comment(gitlab.maintainer, "/agnus override It is urgent.")
    service.work(skip_waits=True)
    assert (project.head_pipeline(pull.number)["id"], project.may_merge(pull.number)) == (
        again,
        True,
    )


def test_a_pass_does_not_stand_in_for_a_pipeline_that_has_yet_to_start(service, model):
    project, pull = service.repository, service.reviewed_pull()
    project.finish_pipeline(project.start_pipeline(pull.number, "branch"))
    model.reply(fixed=["B1"])
    pull.push(FIXED)
    service.work(skip_waits=True)
    assert (pull.state(), project.may_merge(pull.number)) == ("success", False)
    pipeline = project.start_pipeline(pull.number, "branch")
    service.work(skip_waits=True)
    project.finish_pipeline(pipeline)
    assert project.may_merge(pull.number)


def test_a_fork_is_reviewed(service):
    service.repository.set_private(False)
    pull = service.reviewed_pull(from_fork=True)
    assert (pull.places, pull.state()) == ([("app.py", 2)], "failure")


def test_rights_come_through_groups_and_internal_words_stay_unread(service, gitlab, model):
    issue = service.repository.open_issue(gitlab.author, "The merger", confidential=True)
    pull = service.reviewed_pull(body=f"Fixes #{issue}")
    pull.repository.comment(gitlab.author, pull.number, "/agnus ask Of the merger?", internal=True)
    gitlab.add_member("team", gitlab.stranger, "read")
    pull.comment(gitlab.stranger, "/agnus dismiss")
    service.work()
    assert pull.state() == "failure"
    gitlab.add_member("team/shop", gitlab.stranger, "write")
    pull.comment(gitlab.stranger, "/agnus dismiss")
    enqueue("catch-up")
    service.work()
    assert (pull.state(), "merger" in str(model.requests)) == ("success", False)


def test_a_paused_hook_is_noticed_and_what_it_lost_is_caught_up(service, gitlab, monkeypatch):
    Connection.objects.update(webhook_secret="another")
    pulls = [service.open_pull() for _ in range(4)]
    pulls[0].comment(gitlab.author, "/agnus help")
    enqueue("catch-up")
    service.work(skip_waits=True)
    assert ({each.state() for each in pulls}, len(pulls[0].answers)) == ({"failure"}, 1)
    assert "GitLab has paused the webhook" in Connection.objects.get().webhook_fault
    with pytest.raises(BadInput, match="has paused"):
        doctor._forge(Connection.objects.get())
    service.connect(service.repository)
    assert (service.reviewed_pull().state(), Connection.objects.get().webhook_fault) == (
        "failure",
        "",
    )


def test_a_repository_that_was_erased_pauses_no_hook_of_its_group(service, gitlab):
    disconnect(Connection.objects.get(), actor="operator")
    service.connect("team")
    erase_repository(service.stored_repository, actor="operator")
    for _ in range(4):
        service.open_pull()
    pull = Pull(gitlab.create_repository(PROJECT, organisation="team/shop"))
    service.work()
    assert pull.state() == "failure"


@pytest.mark.parametrize("free_tier", [False, True, "unlicensed"])
def test_a_subgroup_is_connected_whole_and_alone(service, gitlab, free_tier):
    gitlab.free_tier = free_tier
    inside = gitlab.create_repository(PROJECT, name="team/web/site")
    gitlab.create_repository(name="team/website/other")
    url, token = f"{gitlab.url}/groups/team/web/-/merge_requests", gitlab.bot.token
    connection = connect(url, kind=ForgeKind.GITLAB, token=token, mode="advisory")
    pull = Pull(inside)
    later = Pull(gitlab.create_repository(PROJECT, name="team/web/later"))
    service.work()
    assert (pull.state(), later.state()) == ("success", None if free_tier else "success")
    assert Repository.named("team/shop/backend/api").effective_mode == "blocking"
    assert (disconnect(connection, actor="operator"), gitlab.hooks(inside)) == ("", [])


def test_a_private_authority_and_a_folder(service, start_gitlab, monkeypatch):
    forge = start_gitlab(sub_path="/code", tls=True)
    project = forge.create_repository(PROJECT, name="other/deep/app", private=True)
    options = {"kind": ForgeKind.GITLAB, "token": forge.bot.token, "base_url": forge.url}
    for name in ("REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BadInput, match="CERTIFICATE_VERIFY_FAILED"):
        connect(project.url, **options)
    monkeypatch.setenv("SSL_CERT_FILE", str(forge.ca_file))
    connect(project.url, **options)
    pull = Pull(project)
    service.work()
    assert (pull.state(), f"{forge.url}/other/deep/app/-/blob/" in pull.summary) == (
        "failure",
        True,
    )


@pytest.mark.parametrize(
    ("scopes", "role", "lack"), [(["read_api"], "write", "api"), (["api"], "read", "Developer")]
)
def test_a_token_that_could_not_post_is_refused(service, gitlab, scopes, role, lack):
    user = gitlab.create_user("weak", scopes=scopes)
    gitlab.add_member("team", user, role)
    with pytest.raises(BadInput, match=lack):
        connect(service.repository.url, kind=ForgeKind.GITLAB, token=user.token)


def test_a_renamed_project_is_followed(service):
    pull = service.reviewed_pull()
    service.repository.rename("gateway")
    pull.push({"notes.txt": "More\n"})
    service.work()
    assert (service.stored_repository.name, pull.state()) == (
        "team/shop/backend/gateway",
        "failure",
    )


def test_a_lost_pipeline_event_is_caught_up(service, gitlab):
    project, pull = service.repository, service.reviewed_pull()
    secret = Connection.objects.get().webhook_secret
    Connection.objects.update(webhook_secret="down")
    project.finish_pipeline(project.start_pipeline(pull.number, "detached"))
    Connection.objects.update(webhook_secret=secret)
    enqueue("catch-up")
    service.work(skip_waits=True)
    assert (pull.state(), project.may_merge(pull.number)) == ("failure", False)


def test_a_pipeline_that_becomes_the_head_late_is_joined(service, gitlab):
    project, pull = service.repository, service.reviewed_pull()
    request = project.pulls[pull.number]
    old = request.head_pipeline
    run = project.start_pipeline(pull.number, "branch")
    new, request.head_pipeline = request.head_pipeline, old
    service.work(skip_waits=True)
    request.head_pipeline = new
    events.pipeline(new)
    gitlab.webhooks.flush()
    service.work(skip_waits=True)
    project.finish_pipeline(run)
    service.work(skip_waits=True)
    assert not project.may_merge(pull.number)


def test_a_pass_does_not_turn_a_skipped_pipeline_green(service, model):
    model.reply()
    project, pull = service.repository, service.open_pull()
    project.finish_pipeline(project.start_pipeline(pull.number, "branch"), "skipped")
    assert not project.may_merge(pull.number)
    service.work(skip_waits=True)
    assert not project.may_merge(pull.number)


def test_a_large_batch_gets_through_the_limit_on_writes(
    service, gitlab, model, tmp_path, monkeypatch
):
    path = tmp_path / "agnus.yml"
    limits = {"base_url": gitlab.url, "writes": [{"limit": 12, "seconds": 600}]}
    path.write_text(json.dumps({"forge_limits": [limits]}))
    monkeypatch.setenv("AGNUS_CONFIG", str(path))
    words = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]
    lines = range(2, 34, 4)
    model.reply(
        [
            finding(line=n, description=f"{w} {w}x {w}y fails.")
            for n, w in zip(lines, words, strict=True)
        ]
    )
    for _ in range(4):  # one other review in the same minute
        draw(Connection.objects.get().quota, [Bucket(name="writes in 600 s", size=12, seconds=600)])
    pull = service.open_pull({"app.py": app(**{f"line_{n}": "1 / 0" for n in lines})})
    for _ in range(6):  # each with a whole, idle window
        for job in Job.objects.filter(state="queued"):
            Job.objects.filter(pk=job.pk).update(run_after=Now())
            run_job(job.pk)
        SpentToken.objects.all().delete()
    assert (len(pull.inline), pull.state()) == (8, "failure")
