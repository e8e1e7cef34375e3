"""The payloads of webhooks, each queued for the hooks that asked for it."""

from datetime import UTC, datetime

from tests.support.gitlab import documents
from tests.support.gitlab.documents import NO_SHA, each

_VISIBILITY = {"private": 0, "internal": 10, "public": 20}
_STATE_IDS = {"opened": 1, "closed": 2, "merged": 3}


def moment(seconds):
    return seconds and datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def watched(pull):
    """The fields whose changes an event lists."""
    return {
        "title": pull.title,
        "description": pull.body,
        "draft": pull.draft,
        "target_branch": pull.base,
        "state_id": _STATE_IDS[pull.status],
        "labels": [{"id": label["id"], "title": label["name"]} for label in pull.labels],
        "reviewers": [_user(reviewer) for reviewer in pull.reviewers],
        "updated_at": moment(pull.updated_at),
    }


def merge_request(pull, user, action, *, before=None, **extra):
    """`user` did it. The author shows only as `author_id`."""

    def payload():
        now = watched(pull)
        changes = {
            name: {"previous": value, "current": now[name]}
            for name, value in (before or {}).items()
            if value != now[name]
        }
        return _envelope("merge_request", pull.repository, user) | {
            "object_attributes": _merge_request(pull) | {"action": action} | extra,
            "labels": now["labels"],
            "changes": changes,
        }

    _queue(pull.repository, "merge_requests_events", payload)


def note(stored, action):
    """`user` is the note's author, whoever edits it."""
    thread, pull = stored.discussion, stored.discussion.pull
    repo = pull.repository

    def payload():
        attributes = (
            each("attachment st_diff change_position commit_id", None)
            | each("resolved_at resolved_by_id resolved_by_push", None)
            | each("note description", stored.body)
            | {
                "id": stored.id,
                "action": action,
                "type": thread.note_type,
                "author_id": stored.author.id,
                "updated_by_id": stored.updated_by and stored.updated_by.id,
                "created_at": moment(stored.created_at),
                "updated_at": moment(stored.updated_at),
                "project_id": repo.id,
                "noteable_type": "MergeRequest",
                "noteable_id": pull.id,
                "discussion_id": thread.id,
                "system": False,
                "internal": thread.internal,
                "position": thread.position,
                "original_position": thread.original_position,
                "line_code": thread.position and documents.line_code(thread.position),
                "url": f"{repo.url}/-/merge_requests/{pull.number}#note_{stored.id}",
            }
        )
        return _envelope("note", repo, stored.author) | {
            "event_type": "confidential_note" if thread.internal else "note",
            "project_id": repo.id,
            "object_attributes": attributes,
            "merge_request": _merge_request(pull),
        }

    _queue(repo, "confidential_note_events" if thread.internal else "note_events", payload)


def pipeline(run):
    """`ref` is a branch even for a merge request's pipeline, and `builds` omits statuses."""

    def payload():
        attributes = documents.pipeline(run)
        names = "id iid tag sha before_sha source status"
        about = """id iid title source_branch source_project_id target_branch target_project_id
        state merge_status detailed_merge_status url"""
        pull = run.pull and _merge_request(run.pull)
        return {
            "object_kind": "pipeline",
            "object_attributes": _only(attributes, names)
            | {"ref": run.pull.head if pull else run.ref, "url": attributes["web_url"]}
            | {"created_at": moment(run.created_at), "variables": []},
            "merge_request": pull and _only(pull, about),
            "user": _user(run.user),
            "project": _project(run.project),
            "commit": _commit(run.project, run.sha),
            "builds": [
                {"id": job.id, "stage": "test", "name": job.name, "status": job.status}
                for job in run.latest_jobs
                if not job.external
            ],
        }

    _queue(run.project, "pipeline_events", payload)


def push(repo, user, branch, before, after):
    """Lists only the last of the commits."""

    def payload():
        project = _project(repo)
        touched = each("added modified removed", [])
        addresses = "git_http_url git_ssh_url visibility_level"
        return each("object_kind event_name", "push") | {
            "before": before or NO_SHA,
            "after": after or NO_SHA,
            "ref": f"refs/heads/{branch}",
            "checkout_sha": after,
            "message": None,
            **{f"user_{name.removesuffix('_url')}": value for name, value in _user(user).items()},
            "project_id": repo.id,
            "project": project,
            "commits": [_commit(repo, after) | touched] if after else [],
            "total_commits_count": 1 if after else 0,
            "repository": _repository(project) | _only(project, addresses),
        }

    _queue(repo, "push_events", payload)


def _queue(repo, trigger, payload):
    if hooks := [hook for hook in repo.forge.hooks(repo) if hook.settings[trigger]]:
        repo.forge.webhooks.queue(hooks, trigger, payload())


def _only(document, names):
    return {name: document[name] for name in names.split()}


def _envelope(kind, repo, user):
    project = _project(repo)
    about = {"user": _user(user), "project": project, "repository": _repository(project)}
    return each("object_kind event_type", kind) | about


def _user(account):
    names = {"name": documents.display_name(account), "username": account.name}
    return {"id": account.id, **names, "avatar_url": None, "email": "[REDACTED]"}


def _project(repo):
    read = documents.project(repo)
    kept = "id name description web_url avatar_url path_with_namespace default_branch"
    return (
        _only(read, kept)
        | each("git_ssh_url ssh_url url", read["ssh_url_to_repo"])
        | each("git_http_url http_url", read["http_url_to_repo"])
        | {"namespace": read["namespace"]["name"], "homepage": repo.url, "ci_config_path": None}
        | {"visibility_level": _VISIBILITY[repo.visibility]}
    )


def _repository(project):
    return _only(project, "name url description homepage")


def _commit(repo, sha):
    read = repo.commit(sha)
    return _only(read, "id message title") | {
        "timestamp": read["committed_date"].replace(".000", ""),
        "url": read["web_url"],
        "author": {"name": read["author_name"], "email": "[REDACTED]"},
    }


def _merge_request(pull):
    read, now = documents.listed_merge_request(pull), watched(pull)
    kept = """id iid state source_branch source_project_id target_project_id work_in_progress
    merge_commit_sha merge_status detailed_merge_status merge_when_pipeline_succeeds
    blocking_discussions_resolved"""
    return (
        _only(read, kept)
        | {name: value for name, value in now.items() if name != "reviewers"}
        | read["time_stats"]
        | each("assignee_id last_edited_at last_edited_by_id merge_error merge_user_id", None)
        | each("milestone_id updated_by_id human_time_change", None)
        | {
            "author_id": pull.author.id,
            "created_at": moment(pull.created_at),
            "head_pipeline_id": pull.head_pipeline and pull.head_pipeline.id,
            "merge_params": {"force_remove_source_branch": None},
            "url": read["web_url"],
            "source": _project(pull.source),
            "target": _project(pull.repository),
            "last_commit": _commit(pull.repository, pull.head_sha),
            "assignee_ids": [],
            "reviewer_ids": [reviewer.id for reviewer in pull.reviewers],
            "first_contribution": False,
            "time_change": 0,
        }
    )
