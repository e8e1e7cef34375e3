"""What tests read back, under the keys of GitHub's stand-in."""

from tests.support.github import documents as github
from tests.support.gitlab import documents

_STATES = {"failed": "failure", "running": "pending"}


def comment(note):
    """An inline one is shown where it was first put, whatever has been pushed since."""
    discussion, first = note.discussion, note.discussion.notes[0]
    read = github.written(discussion.pull.repository.url, note.author, note.body) | {
        "id": note.id,
        "created_at": github.moment(note.created_at),
        "updated_at": github.moment(note.updated_at),
        "discussion_id": discussion.id,
        "internal": discussion.internal,
    }
    if note is not first:
        read["in_reply_to_id"] = first.id
    if position := discussion.original_position:
        read |= {
            "path": position["new_path"],
            "line": position["new_line"] or position["old_line"],
            "side": "RIGHT" if position["new_line"] else "LEFT",
            "commit_id": position["head_sha"],
            "pull_request_review_id": note.review_id,
            "suggestions": documents.suggestions(note),
        }
    return read


def review(pull, user, identity):
    read = github.review(pull.repository.url, user, "", "COMMENTED", pull.head_sha)
    return read | {"id": identity}


def status(job):
    """`status` keeps GitLab's own word for the state."""
    return documents.status(job) | {
        "state": _STATES.get(job.status, job.status),
        "context": job.name,
        "creator": github.user(job.pipeline.project.url, job.author),
    }
