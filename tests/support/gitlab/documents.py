"""The JSON of GitLab's API."""

import time
from datetime import UTC, datetime
from hashlib import sha1

from tests.support.gitlab import markdown
from tests.support.gitlab.accounts import Group

NO_SHA = "0" * 40
_NO_TIME_SPENT = {
    "time_estimate": 0,
    "total_time_spent": 0,
    "human_time_estimate": None,
    "human_total_time_spent": None,
}


def moment(seconds):
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def each(names, value):
    return dict.fromkeys(names.split(), value)


def display_name(account):
    """Never the name in paths, so that a client that takes one for the other fails."""
    return f"The {account.name.rpartition('/')[2].title()}"


def user(forge, account):
    """As lists and notes show one. It does not say whether the user is a bot."""
    return account and {
        "id": account.id,
        "username": account.name,
        "name": display_name(account),
        "state": "active",
        "locked": False,
        "avatar_url": None,
        "web_url": f"{forge.url}/{account.name}",
    }


def profile(forge, account):
    return (
        user(forge, account)
        | each("bio location public_email linkedin twitter website_url organization", "")
        | {"created_at": moment(forge.started_at), "bot": account.type == "Bot"}
    )


def own_profile(forge, account):
    return (
        profile(forge, account)
        | each("last_sign_in_at current_sign_in_at confirmed_at last_activity_on", None)
        | each("can_create_group can_create_project", True)
        | each("two_factor_enabled external private_profile", False)
        | each("theme_id color_scheme_id", 1)
        | {"email": f"{account.name}@example.com", "projects_limit": 100, "identities": []}
        | ({"is_admin": True, "namespace_id": account.id} if account.site_admin else {})
    )


def member(forge, account, level):
    return user(forge, account) | {"access_level": level, "expires_at": None}


def namespace(forge, owner):
    parent = getattr(owner, "parent", None)
    return {
        "id": owner.id,
        "name": display_name(owner),
        "path": owner.name.rpartition("/")[2],
        "kind": "group" if isinstance(owner, Group) else "user",
        "full_path": owner.name,
        "parent_id": parent and parent.id,
        "avatar_url": None,
        "web_url": f"{forge.url}/{'groups/' * isinstance(owner, Group)}{owner.name}",
    }


def project(repo):
    name = repo.leaf.title()
    return (
        each("description avatar_url readme_url", None)
        | each("created_at updated_at last_activity_at", moment(repo.forge.started_at))
        | each("issues_enabled merge_requests_enabled jobs_enabled", True)
        | each("only_allow_merge_if_all_discussions_are_resolved", False)
        | {
            "id": repo.id,
            "name": name,
            "name_with_namespace": f"{display_name(repo.namespace)} / {name}",
            "path": repo.leaf,
            "path_with_namespace": repo.name,
            "namespace": namespace(repo.forge, repo.namespace),
            "default_branch": "main",
            "visibility": repo.visibility,
            "archived": repo.archived,
            "empty_repo": not repo.branches,
            "web_url": repo.url,
            "http_url_to_repo": f"{repo.url}.git",
            "ssh_url_to_repo": f"git@127.0.0.1:{repo.name}.git",
            "only_allow_merge_if_pipeline_succeeds": repo.pipelines_must_succeed,
            "merge_method": "merge",
            "topics": [],
            "shared_with_groups": [
                {
                    "group_id": group.id,
                    "group_name": display_name(group),
                    "group_full_path": group.name,
                    "group_access_level": level,
                    "expires_at": None,
                }
                for group, level in repo.shares
            ],
        }
    )


def permissions(repo, account):
    levels = {
        "project_access": repo.direct_level(account),
        "group_access": max((group.level(account) for group in repo.groups), default=0),
    }
    return {
        name: {"access_level": level, "notification_level": 3} if level else None
        for name, level in levels.items()
    }


def hook(subject, stored):
    """The token is never sent back."""
    return (
        stored.settings
        | each("name description custom_webhook_template", None)
        | stored.texts
        | {
            "id": stored.id,
            "url": stored.url,
            "group_id" if isinstance(subject, Group) else "project_id": subject.id,
            "created_at": moment(stored.created_at),
            "alert_status": stored.alert_status,
            "disabled_until": moment(stored.disabled_until),
            "push_events_branch_filter": None,
            "branch_filter_strategy": "wildcard",
        }
    )


def merge_status(pull):
    if pull.state != "open":
        return "not_open"
    if pull.draft:
        return "draft_status"
    blocked = pull.repository.pipelines_must_succeed and not pull.repository.may_merge(pull.number)
    return "ci_must_pass" if blocked else "mergeable"


def listed_merge_request(pull):
    repo, forge = pull.repository, pull.repository.forge
    short = f"!{pull.number}"
    return (
        each("assignee milestone discussion_locked", None)
        | each("merged_by merge_user", user(forge, forge.maintainer) if pull.merged else None)
        | each("upvotes downvotes", 0)
        | each("merge_when_pipeline_succeeds has_conflicts", False)
        | each("draft work_in_progress", pull.draft)
        | each("project_id target_project_id", repo.id)
        | {
            "id": pull.id,
            "iid": pull.number,
            "title": pull.title,
            "description": pull.body or None,
            "state": pull.status,
            "author": user(forge, pull.author),
            "reviewers": [user(forge, reviewer) for reviewer in pull.reviewers],
            "labels": [label["name"] for label in pull.labels],
            "source_project_id": pull.source.id,
            "source_branch": pull.head,
            "target_branch": pull.base,
            "sha": pull.head_sha,
            "merge_commit_sha": pull.merge_commit,
            "squash_commit_sha": pull.squash_commit,
            "created_at": moment(pull.created_at),
            "updated_at": moment(pull.updated_at),
            "merged_at": moment(pull.ended_at) if pull.merged else None,
            "closed_at": moment(pull.ended_at) if pull.status == "closed" else None,
            "user_notes_count": sum(not note.system for note in pull.notes),
            "merge_status": "can_be_merged",
            "detailed_merge_status": merge_status(pull),
            "blocking_discussions_resolved": True,  # the project does not ask for it
            "references": {"short": short, "relative": short, "full": repo.name + short},
            "web_url": f"{repo.url}/-/merge_requests/{pull.number}",
            "time_stats": _NO_TIME_SPENT,
            "task_completion_status": {"count": 0, "completed_count": 0},
        }
    )


def merge_request(pull, *, prepared):
    return (
        listed_merge_request(pull)
        | each("merge_error latest_build_started_at latest_build_finished_at", None)
        | {
            "diff_refs": pull.versions[-1].refs if prepared else None,
            "prepared_at": moment(pull.created_at) if prepared else None,
            "head_pipeline": pull.head_pipeline and pipeline(pull.head_pipeline),
        }
    )


def version(pull, stored):
    return {f"{name[:-4]}_commit_sha": sha for name, sha in stored.refs.items()} | {
        "id": stored.id,
        "created_at": moment(stored.created_at),
        "merge_request_id": pull.id,
        "state": "collected" if stored.files else "empty",
        "real_size": str(len(stored.files)),
    }


def listed_pipeline(run):
    return each("created_at updated_at", moment(run.created_at)) | {
        "id": run.id,
        "iid": run.project.pipelines.index(run) + 1,
        "project_id": run.project.id,
        "sha": run.sha,
        "ref": run.ref,
        "status": run.status,
        "source": run.source,
        "web_url": f"{run.project.url}/-/pipelines/{run.id}",
    }


def pipeline(run):
    started_by = user(run.project.forge, run.user)
    return listed_pipeline(run) | {"before_sha": NO_SHA, "tag": False, "user": started_by}


def status(job):
    return {
        "id": job.id,
        "sha": job.pipeline.sha,
        "ref": job.pipeline.ref,
        "pipeline_id": job.pipeline.id,
        "status": job.status,
        "name": job.name,
        "target_url": job.target_url,
        "description": job.description,
        "created_at": moment(job.created_at),
        "started_at": moment(job.started_at),
        "finished_at": moment(job.finished_at),
        "allow_failure": False,
        "coverage": None,
        "author": user(job.pipeline.project.forge, job.author),
    }


def commit(repo, sha):
    shown = repo.git(
        "show", "-s", "--format=%P%x00%an%x00%ae%x00%aI%x00%cn%x00%ce%x00%cI%x00%B", sha
    )
    parents, *values = shown.split("\0")
    names = """author_name author_email authored_date committer_name committer_email committed_date
    message"""
    read = dict(zip(names.split(), values, strict=True))
    for name in ("authored_date", "committed_date"):  # in the committer's own time zone
        read[name] = datetime.fromisoformat(read[name]).isoformat(timespec="milliseconds")
    return read | {
        "id": sha,
        "short_id": sha[:8],
        "created_at": read["committed_date"],
        "parent_ids": parents.split(),
        "title": read["message"].partition("\n")[0],
        "web_url": f"{repo.url}/-/commit/{sha}",
    }


def line_code(position):
    path = sha1(position["new_path"].encode()).hexdigest()
    return f"{path}_{position['old_line'] or 0}_{position['new_line'] or 0}"


def suggestions(stored):
    position, repo = stored.discussion.original_position, stored.discussion.pull.repository
    if not position["new_line"]:
        return []
    listed = []
    for first, last, text in markdown.suggestions(stored.body, position["new_line"]):
        lines = repo.lines(position["head_sha"], position["new_path"])
        before = "".join(lines[first - 1 : last])
        listed.append(
            {"id": stored.id * 100 + len(listed), "appliable": before != text, "applied": False}
            | {"from_line": first, "to_line": min(last, len(lines))}
            | {"from_content": before, "to_content": text}
        )
    return listed


def note(stored):
    thread, pull = stored.discussion, stored.discussion.pull
    forge = pull.repository.forge
    read = each("confidential internal", thread.internal) | {
        "id": stored.id,
        "type": thread.note_type,
        "body": stored.body,
        "author": user(forge, stored.author),
        "created_at": moment(stored.created_at),
        "updated_at": moment(stored.updated_at),
        "system": stored.system,
        "noteable_id": pull.id,
        "noteable_iid": pull.number,
        "noteable_type": "MergeRequest",
        "project_id": pull.repository.id,
        "resolvable": thread.threaded and not stored.system,
        "commands_changes": {},
    }
    if thread.position:
        read |= {"commit_id": None, "position": thread.position, "suggestions": suggestions(stored)}
    if read["resolvable"]:
        by, at = (thread.resolved_by, thread.resolved_at) if thread.resolved else (None, None)
        read |= {"resolved": thread.resolved, "resolved_by": user(forge, by)}
        read["resolved_at"] = moment(at)
    return read


def discussion(thread):
    notes = [note(stored) for stored in thread.notes]
    return {"id": thread.id, "individual_note": not thread.threaded, "notes": notes}


def draft(pull, stored):
    nowhere = each("base_sha start_sha head_sha old_path new_path old_line new_line", None)
    return {
        "id": stored.id,
        "author_id": stored.author.id,
        "merge_request_id": pull.id,
        "resolve_discussion": stored.resolves,
        "discussion_id": stored.discussion and stored.discussion.id,
        "note": stored.body,
        "commit_id": None,
        "line_code": line_code(stored.position) if stored.position and stored.placeable else None,
        "position": stored.position or nowhere | {"position_type": "text", "line_range": None},
    }


def award(forge, identity, account, name, note_id):
    return each("created_at updated_at", moment(time.time())) | {
        "id": identity,
        "name": name,
        "user": user(forge, account),
        "awardable_id": note_id,
        "awardable_type": "Note",
    }


def issue(repo, number, stored):
    return each("created_at updated_at", moment(repo.forge.started_at)) | {
        "id": stored["id"],
        "iid": number,
        "project_id": repo.id,
        "title": stored["title"],
        "description": stored["body"] or None,
        "state": "opened",
        "confidential": stored["confidential"],
        "author": user(repo.forge, stored["author"]),
        "labels": [],
        "moved_to_id": None,
        "web_url": f"{repo.url}/-/issues/{number}",
    }
