"""The stand-in refuses what GitLab refuses, and answers in GitLab's shapes. No client is used."""

import json
import ssl
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx2
import pytest

from tests.support.gitea import Clone
from tests.support.gitlab.markdown import take_quick_actions
from tests.support.pull import BUGGY, PROJECT, Pull, app
from tests.support.remarks import remark_on

SAMPLES = Path(__file__).parents[4] / "shared" / "gitlab-samples"
EVERY_EVENT = dict.fromkeys(["merge_requests_events", "note_events", "pipeline_events"], True)


def call(forge, method, path, user=None, **body):
    headers = {"PRIVATE-TOKEN": (user or forge.bot).token}
    verify = ssl.create_default_context(cafile=forge.ca_file) if forge.ca_file else False
    url = f"{forge.url}/api/v4{path}"
    options = {"json": body or None, "headers": headers, "trust_env": False, "verify": verify}
    return httpx2.request(method, url, **options)


class Change(Pull):
    """With calls below its project's address, and below its own."""

    def __init__(self, forge, files=BUGGY, *, organisation=None, **options):
        repository = forge.create_repository(PROJECT, organisation=organisation)
        super().__init__(repository, files, **options)

    def project(self, method, path="", **options):
        return call(
            self.repository.forge, method, f"/projects/{self.repository.id}{path}", **options
        )

    def api(self, method, path="", **options):
        return self.project(method, f"/merge_requests/{self.number}{path}", **options)

    def at(self, **place):
        paths = {"old_path": "app.py", "new_path": "app.py", "position_type": "text"}
        return self.api("GET").json()["diff_refs"] | paths | place

    def set_status(self, state, sha=None, **options):
        path = f"/statuses/{sha or self.sha}"
        return self.project("POST", path, state=state, name="agnus", **options)


@pytest.fixture
def pull(gitlab):
    return Change(gitlab)


def test_a_path_must_be_encoded_and_current(gitlab, pull):
    name = pull.repository.name
    path = f"/projects/{quote(name, safe='')}/merge_requests/1"
    assert call(gitlab, "GET", f"/projects/{name}").status_code == 404
    identity = call(gitlab, "GET", path).json()["id"]
    assert pull.project("GET", f"/merge_requests/{identity}").status_code == 404
    pull.repository.rename("moved")
    moved = call(gitlab, "GET", path).headers["Location"]
    assert moved == f"{gitlab.url}/api/v4/projects/{pull.repository.id}/merge_requests/1"
    assert call(gitlab, "POST", f"{path}/notes", body="Here").status_code == 405


def test_a_position_must_name_a_line_as_the_diff_has_it(gitlab):
    pull = Change(gitlab, {"app.py": "import os\n" + app()})
    places = [
        ({"new_line": 1}, 201),
        ({"new_line": 1, "old_line": 1}, 400),
        ({"new_line": 2}, 400),
        ({"new_line": 2, "old_line": 1}, 201),
        ({"new_line": 31, "old_line": 30}, 201),
        ({"new_line": 30, "old_line": 30}, 400),
        ({"new_line": 1, "old_path": None}, 400),
        ({"new_line": 1, "base_sha": pull.sha}, 400),
    ]
    for place, status in places:
        answer = pull.api("POST", "/discussions", body="Look", position=pull.at(**place))
        assert answer.status_code == status, place


def test_a_thread_follows_its_line_until_that_changes(gitlab, pull):
    start = partial(pull.api, "POST", "/discussions", body="Look", position=pull.at(new_line=2))
    thread = f"/discussions/{start().json()['id']}"
    moved = pull.push({"app.py": "import os\n" + BUGGY["app.py"]})
    pull.push({"app.py": "import os\n" + app(line_2=0)})
    first, outdated = pull.api("GET", thread).json()["notes"]
    assert (first["position"]["head_sha"], first["position"]["new_line"]) == (moved, 3)
    assert (outdated["system"], [each["line"] for each in pull.inline]) == (True, [2])
    assert start().status_code == 400
    gitlab.takes_older_positions = True
    assert start().status_code == 201
    pull.api("PUT", thread, resolved=True)
    assert pull.repository.resolved == {first["id"]}


def test_publishing_sends_all_of_ones_drafts_and_drops_the_bad(gitlab, pull):
    for user, line in ((gitlab.bot, 2), (gitlab.bot, 3), (gitlab.author, 2)):
        draft = {"note": "Look\n/approve", "position": pull.at(new_line=line)}
        assert pull.api("POST", "/draft_notes", user=user, **draft).status_code == 201
    assert pull.api("POST", "/draft_notes/bulk_publish").status_code == 204
    (comment,), (review,) = pull.inline, pull.forge_reviews
    assert (comment["user"]["login"], comment["line"], comment["body"]) == ("agnus", 2, "Look")
    assert (review["commit_id"], pull.repository.quick_actions) == (pull.sha, ["/approve"])
    assert pull.api("GET", "/draft_notes").json() == []


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("Fine.\n/MERGE", ["/MERGE"]),
        ("Fine.\r/label ~bug", ["/label ~bug"]),
        ("/clo\rse", ["/close"]),
        ("<details>\n\n/close\n\n</details>", ["/close"]),
        ("```\n/close\n```\n> /close\n\n\\/close\n /close\n/agnus review\n/closed", []),
    ],
)
def test_quick_actions_are_found_where_they_would_run(text, actions):
    assert take_quick_actions(text)[1] == actions


def test_lists_are_paged_before_internal_notes_are_hidden(gitlab, pull):
    pull.comment(gitlab.author, "Open")
    pull.repository.comment(gitlab.maintainer, pull.number, "Hidden", internal=True)
    first = pull.api("GET", "/notes?per_page=1", user=gitlab.stranger)
    assert (first.json(), first.headers["X-Next-Page"]) == ([], "2")
    assert "X-Total" not in first.headers
    assert [each["body"] for each in pull.api("GET", "/notes").json()] == ["Hidden", "Open"]


def test_a_new_merge_request_may_lack_its_diff(gitlab):
    gitlab.unprepared_reads = 1
    pull = Change(gitlab, draft=True)
    assert "diff_refs" not in pull.project("GET", "/merge_requests?state=opened").json()[0]
    assert pull.api("GET").json()["diff_refs"] is None
    (file,) = pull.api("GET", "/diffs").json()
    assert (file["diff"][:15], pull.at()["head_sha"]) == ("@@ -1,5 +1,5 @@", pull.sha)


def test_a_status_keeps_to_its_states_and_its_length(pull):
    states = ["error", "pending", "pending", "running", "running", "pending", "failed", "pending"]
    answers = [pull.set_status(state).status_code for state in states]
    assert answers == [400, 201, 400, 201, 400, 400, 201, 201]
    assert pull.set_status("success", description="x" * 256).status_code == 400
    given = [each["state"] for each in pull.repository.statuses[pull.sha]]
    assert given == ["pending", "pending", "failure", "pending"]


@pytest.mark.parametrize("kind", ["branch", "detached", "merged-results"])
def test_a_status_gates_the_merge_only_from_the_head_pipeline(gitlab, pull, kind):
    repository = pull.repository
    pull.set_status("failed")
    assert repository.head_pipeline(1)["source"] == "external"
    pipeline = repository.start_pipeline(1, kind)
    repository.finish_pipeline(pipeline)
    assert repository.may_merge(1)
    pull.set_status("failed", repository.head_pipeline(1)["sha"], pipeline_id=pipeline)
    assert not repository.may_merge(1)
    gitlab.older_statuses = True
    pull.set_status("success", ref=repository.pulls[1].head)
    assert (repository.head_pipeline(1)["id"] == pipeline) == (kind == "branch")


def test_a_forks_commit_is_on_no_branch_of_the_project(gitlab):
    pull = Change(gitlab, from_fork=True)
    pipeline = pull.repository.start_pipeline(1, "fork")
    assert pull.set_status("failed").status_code == 404
    assert pull.set_status("failed", ref="any", pipeline_id=pipeline).status_code == 404
    assert pull.set_status("failed", ref="any").status_code == 201
    assert [each["context"] for each in pull.repository.head_pipeline(1)["statuses"]] == ["test"]


def test_groups_give_access_that_only_the_full_list_of_members_shows(gitlab):
    team = gitlab.create_organisation()
    pull = Change(gitlab, organisation=gitlab.create_organisation(team))
    gitlab.add_member(team, gitlab.stranger)
    assert pull.project("GET", f"/members/{gitlab.stranger.id}").status_code == 404
    assert pull.project("GET", f"/members/all/{gitlab.stranger.id}").json()["access_level"] == 30
    assert call(gitlab, "GET", f"/groups/{team}/projects").json() == []
    assert len(call(gitlab, "GET", f"/groups/{team}/projects?include_subgroups=true").json()) == 1
    reader = gitlab.create_user("reader", scopes=["read_api"])
    assert pull.api("POST", "/notes", user=reader, body="Hello").status_code == 403
    gitlab.free_tier = True
    assert call(gitlab, "GET", f"/groups/{team}/hooks").status_code == 404


def test_four_failed_deliveries_pause_a_hook(gitlab, pull, inbox):
    hook = pull.project("POST", "/hooks", url=f"{gitlab.url}/api/v4/none", note_events=True).json()
    for _ in range(5):
        pull.comment(gitlab.author, "Hello")
    assert [each.status for each in gitlab.webhooks.deliveries] == [404] * 4
    path = f"/hooks/{hook['id']}"
    assert pull.project("PUT", path, url=inbox.url).json()["alert_status"] == "temporarily_disabled"
    assert pull.project("POST", f"{path}/test/push_events").status_code == 201
    assert pull.project("GET", path).json()["alert_status"] == "executable"


def test_limits_answer_429(gitlab, pull):
    gitlab.faults.notes_a_minute = 1
    assert [pull.api("POST", "/notes", body="Hi").status_code for _ in range(2)] == [201, 429]
    gitlab.faults.primary_limit(30)
    answer = pull.api("GET")
    assert (answer.status_code, answer.text) == (429, "Retry later\n")


def test_git_and_the_api_work_under_a_sub_path_with_a_private_authority(start_gitlab):
    gitlab = start_gitlab(sub_path="/gitlab", tls=True)
    pull = Change(gitlab, organisation="a/b")
    refs = pull.clone.git("ls-remote", "origin")
    assert f"{pull.sha}\trefs/merge-requests/1/head" in refs
    assert "refs/pull" not in refs
    pull.clone.git("push", "origin", "--delete", pull.repository.pulls[1].head)
    assert pull.api("GET").json()["state"] == "closed"
    with pytest.raises(AssertionError, match="certificate"):
        Clone(pull.repository, gitlab.author)


def test_a_merge_request_is_opened_and_edited_through_the_api(gitlab, pull):
    sent = {"source_branch": pull.repository.pulls[1].head, "target_branch": "main", "title": "New"}
    assert pull.project("POST", "/merge_requests", **sent).status_code == 409
    pull.api("PUT", state_event="close")
    pull.number = pull.project("POST", "/merge_requests", **sent, description="/merge").json()[
        "iid"
    ]
    edited = pull.api("PUT", add_labels="a,b", reviewer_ids=[gitlab.author.id]).json()
    assert (edited["labels"], len(edited["reviewers"])) == (["a", "b"], 1)
    pull.repository.merge_pull(2, "squash")
    assert (pull.repository.pull(2)["merged"], pull.repository.quick_actions) == (True, ["/merge"])


# In the samples, but only from old servers, paid tiers, or for requests that ask for more.
NOT_SENT = """deleted_at skype shared_runners_minutes_limit extra_shared_runners_minutes_limit
upvote downvote allow_collaboration allow_maintainer_to_push diverged_commits_count
head_pipeline.detailed_status user.email author.email author.created_at changes.state
changes.updated_at changes.updated_by_id"""


def differences(sample, ours, path=""):
    """Keys that ours lacks, and values of another type. Null stands for any."""
    if sample is None or ours is None:
        return []
    if type(sample) is not type(ours):
        return [f"{path} is {ours!r}"]
    if isinstance(sample, list):
        return differences(sample[0], ours[0], path) if sample and ours else []
    if not isinstance(sample, dict):
        return []
    lacking = [f"{path}.{key}" for key in sample if key not in ours]
    inner = [differences(sample[key], ours[key], f"{path}.{key}") for key in sample if key in ours]
    spared = tuple(f".{name}" for name in NOT_SENT.split())
    return [each for each in lacking if not each.endswith(spared)] + [d for ds in inner for d in ds]


def sample(name):
    if not SAMPLES.is_dir():
        pytest.skip("GitLab's sample replies and webhooks are not in ../shared.")
    return json.loads((SAMPLES / f"{name}.json").read_text())


def test_replies_have_the_shapes_of_the_samples(gitlab):
    project = sample("replies/project")
    team = gitlab.create_organisation()
    pull = Change(gitlab, organisation=team)
    note = remark_on(pull, gitlab.maintainer, "```suggestion:-1+0\nx = 1\n```")
    pull.repository.react(gitlab.author, note)
    replies = {
        "award-emoji": pull.api("GET", f"/notes/{note}/award_emoji").json()[0],
        "commit-status": pull.set_status("running").json(),
        "group-hook": call(gitlab, "POST", f"/groups/{team}/hooks", url=gitlab.url).json(),
        "hook": pull.project("POST", "/hooks", url=gitlab.url).json(),
        "members": [pull.project("GET", f"/members/all/{gitlab.author.id}").json()],
        "merge-request": pull.api("GET").json(),
        "merge-request-versions": pull.api("GET", "/versions").json(),
        "note": pull.api("GET", f"/notes/{note}").json(),
        "user": call(gitlab, "GET", "/user").json(),
    }
    for name, reply in replies.items():
        assert differences(sample(f"replies/{name}"), reply) == [], name
    pull.comment(gitlab.author, "Alone")
    pull.api("POST", "/discussions", body="A thread")
    threads = pull.api("GET", "/discussions").json()[::-1]
    # The sample has `resolved` on a lone comment. Here only a thread can be resolved.
    found = map(differences, sample("replies/merge-request-discussions"), threads)
    assert list(found) == [[], [".notes.resolved"], []]
    # Most of a project's settings are left out, but nothing is made up.
    assert differences(pull.project("GET").json(), project) == [".permissions.group_access"]


def test_webhooks_have_the_shapes_of_the_samples(gitlab, inbox):
    sample("webhooks/push")
    repository = gitlab.create_repository(PROJECT, organisation="a/b")
    call(gitlab, "POST", "/groups/a/hooks", url=inbox.url, token="secret", **EVERY_EVENT)
    pull = Pull(repository, draft=True)
    repository.mark_ready(1)
    pull.comment(gitlab.author, "Hello")
    repository.comment(gitlab.author, 1, "Not sent", internal=True)
    remark_on(pull, gitlab.maintainer, "Look")
    repository.close_pull(1)
    repository.reopen_pull(1)
    repository.merge_pull(1)
    names = """push merge_request_create merge_request_review_ready merge_request_comment_create
    review_comment_create merge_request_close merge_request_reopen merge_request_merge push"""
    for name, (headers, body) in zip(names.split(), inbox.received, strict=True):
        assert differences(sample(f"webhooks/{name}"), json.loads(body)) == [], name
        assert headers["X-Gitlab-Token"] == "secret"


def test_pushes_edits_and_pipelines_are_announced(gitlab, pull, inbox):
    note, former = pull.comment(gitlab.author, "Hello"), pull.sha
    pull.project("POST", "/hooks", url=inbox.url, push_events=False, **EVERY_EVENT)
    pull.push({"other.py": ""})
    pull.repository.edit_comment(gitlab.author, note["id"], "Changed")
    pull.repository.start_pipeline(1, "detached")
    push, edit, *runs = (json.loads(body)["object_attributes"] for _, body in inbox.received)
    assert (push["action"], push["oldrev"], edit["action"]) == ("update", former, "update")
    assert [each["status"] for each in runs] == ["pending", "running"]
