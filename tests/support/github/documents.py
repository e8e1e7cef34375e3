"""The JSON that GitHub sends, with every field that its OpenAPI description requires."""

import time
from datetime import UTC, datetime

from tests.support.github.accounts import ids

_USER_LINKS = "avatar events followers following gists html organizations received_events repos"
_REPOSITORY_LINKS = """archive assignees blobs branches clone collaborators comments commits compare
contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks
html issue_comment issue_events issues keys labels languages merges milestones notifications pulls
releases ssh stargazers statuses subscribers subscription svn tags teams trees"""
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size
stargazers_count subscribers_count watchers watchers_count"""
_REPOSITORY_FLAGS = """archived disabled fork has_discussions has_downloads has_issues has_pages
has_projects has_wiki"""
_PULL_LINKS = "comments commits html issue review_comment review_comments statuses"
THUMBS_AND_OTHERS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket")


def moment(seconds=None):
    return datetime.fromtimestamp(seconds or time.time(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _each(names, value):
    return dict.fromkeys(names.split(), value)


def record(url, links="", identity=None):
    """What every object has: ids, times, and addresses (which Agnus must not rely on)."""
    identity = identity or next(ids)
    return {
        "id": identity,
        "node_id": f"N_{identity}",
        "url": url,
        **_each("created_at updated_at", moment()),
        **{f"{name}_url": f"{url}/{name}" for name in links.split()},
    }


def _hrefs(url, names):
    return {name: {"href": url} for name in names.split()}


def user(url, account):
    return record(url, f"{_USER_LINKS} starred subscriptions", account.id) | {
        "login": account.name,
        "type": account.type,
        "site_admin": account.site_admin,
        "gravatar_id": "",
    }


def profile(url, account):
    return (
        user(url, account)
        | _each("bio blog company email hireable location name", None)
        | _each("followers following public_gists public_repos", 0)
        | {"user_view_type": "public"}
    )


def repository(repo):
    return (
        record(repo.url, _REPOSITORY_LINKS, repo.id)
        | _each(_REPOSITORY_COUNTS, 0)
        | _each(_REPOSITORY_FLAGS, False)
        | _each("description homepage language license mirror_url", None)
        | {"name": repo.name.partition("/")[2], "full_name": repo.name, "private": repo.private}
        | {"owner": user(repo.url, repo.forge.accounts[repo.owner])}
        | {"default_branch": "main", "pushed_at": moment()}
    )


def _branch(repo, ref, sha):
    owner = user(repo.url, repo.forge.accounts[repo.owner])
    label = f"{repo.owner}:{ref}"
    return {"label": label, "ref": ref, "sha": sha, "repo": repository(repo), "user": owner}


def written(url, account, body, links="html"):
    author = {"user": user(url, account), "body": body, "author_association": "CONTRIBUTOR"}
    return record(url, links) | author


def pull(repo, change):
    return (
        written(repo.url, change.author, change.body or None, f"{_PULL_LINKS} diff patch")
        | _each("assignee auto_merge closed_at mergeable", None)
        | _each("merged_by milestone", None)
        | _each("additions changed_files comments commits deletions review_comments", 0)
        | _each("locked maintainer_can_modify", False)
        | {
            "id": change.id,
            "_links": _hrefs(repo.url, f"{_PULL_LINKS} self"),
            "labels": list(change.labels),
            "requested_reviewers": [user(repo.url, each) for each in change.reviewers],
            "mergeable_state": "unknown",
            "number": change.number,
            "title": change.title,
            "state": change.state,
            "draft": change.draft,
            "merged": change.merged,
            "merge_commit_sha": change.merge_commit,
            "created_at": moment(change.created_at),
            "updated_at": moment(change.updated_at),
            "merged_at": moment(change.updated_at) if change.merged else None,
            "head": _branch(change.source, change.head, change.head_sha),
            "base": _branch(repo, change.base, change.base_sha),
        }
    )


def issue(repo, number, title, body, author, moved_to=""):
    return (
        written(repo.url, author, body or None, "comments events labels repository")
        | _each("assignee closed_at milestone", None)
        | {"number": number, "title": title, "state": "open", "locked": False}
        | {"comments": 0, "labels": [], "html_url": f"{moved_to or repo.url}/issues/{number}"}
    )


def listed_pull(repo, change):
    return {name: value for name, value in pull(repo, change).items() if name != "merged"}


def commit(url, sha, seconds):
    signature = {"date": moment(seconds)}
    inner = {"url": url, "message": "", "comment_count": 0, "tree": {"sha": sha, "url": url}}
    return (
        record(url, "html comments")
        | _each("author committer", {})
        | {"sha": sha, "parents": [], "commit": inner | _each("author committer", signature)}
    )


def label(url, sent):
    return (
        record(url)
        | _each("archived_at archived_by", None)
        | {"default": False, "description": ""}
        | sent
    )


def review(url, account, body, state, sha):
    extra = {"state": state, "commit_id": sha, "_links": _hrefs(url, "html pull_request")}
    return written(url, account, body, "html pull_request") | extra


def inline_comment(url, account, submitted, sent):
    """`sent` is one comment of a review, as the client gave it."""
    return (
        written(url, account, sent["body"], "html pull_request")
        | sent
        | _each("commit_id original_commit_id", submitted["commit_id"])
        | {
            "pull_request_review_id": submitted["id"],
            "diff_hunk": "",
            "_links": _hrefs(url, "self html pull_request"),
            "reactions": {"url": url, "total_count": 0} | dict.fromkeys(THUMBS_AND_OTHERS, 0),
        }
    )


def hook(url, sent, kind):
    delivery = {"last_response": _each("code status message", None)}
    defaults = {"type": kind, "name": "web", "active": True, "events": ["push"]}
    return record(url, "ping test") | delivery | defaults | sent


def installation(url, app, owner):
    return (
        record(url, "access_tokens html repositories", app.installations[owner.name])
        | _each("single_file_name suspended_at suspended_by", None)
        # The description asks for the fields of both a user and an enterprise.
        | {"account": user(url, owner) | {"name": owner.name, "slug": owner.name}}
        | {"app_id": int(app.id), "app_slug": app.slug, "events": [], "permissions": {}}
        | {"target_id": owner.id, "target_type": owner.type, "repository_selection": "all"}
    )


def _organisation(url, account):
    links = record(url, "avatar events hooks issues members public_members repos")
    return links | {"id": account.id, "login": account.name, "description": None}


def membership(url, member, organisation):
    place = {"url": url, "organization_url": url, "organization": _organisation(url, organisation)}
    return place | {"state": "active", "role": "admin", "user": user(url, member)}


def created_app(url, app, owner):
    keys = {"client_id": "Iv1.client", "client_secret": "client secret", "pem": app.private_key}
    about = {"name": app.slug, "description": None, "permissions": {}, "events": []}
    named = {"id": int(app.id), "owner": user(url, owner), "html_url": f"{url}/apps/{app.slug}"}
    return record(url, "external") | keys | about | named | {"webhook_secret": "hook secret"}
