"""The operations of GitHub's REST API that Agnus uses."""

import re
from operator import attrgetter

from tests.support.github import documents, graphql
from tests.support.github.exchange import Refusal, found, invalid
from tests.support.github.pulls import BODY_CAP
from tests.support.github.routing import dispatch, page, route

__all__ = ["dispatch"]
REPO = "/repos/{owner}/{repo}"

route("POST", "/api/graphql")(graphql.answer)


@route("GET", "/user")
def current_user(forge, call):
    if call.user.installed_on:
        raise Refusal(403, "Resource not accessible by integration")
    return documents.profile(forge.url, call.user)


@route("GET", "/orgs/{org}/installation", needs="jwt")
@route("GET", "/users/{username}/installation", needs="jwt")
def installation(forge, call, owner):
    found(owner in forge.app.installations)
    found(call.path.startswith("/users") or owner in forge.organisation_hooks)
    return documents.installation(forge.url, forge.app, forge.accounts[owner])


@route("POST", "/app/installations/{installation_id}/access_tokens", status=201, needs="jwt")
def grant_token(forge, call, identity):
    owners = {str(number): owner for owner, number in forge.app.installations.items()}
    bot = forge.app.grant(found(owners.get(identity)))
    return {"token": bot.token, "expires_at": documents.moment(bot.expires)}


def _visible(forge, user, owner=None):
    return [
        documents.repository(each)
        for each in forge.repositories
        if owner in (None, each.owner) and each.permission(user) != "none"
    ]


@route("GET", "/search/issues")
def search_pulls(forge, call):
    owner, since = re.fullmatch(r"is:pr user:(\S+) updated:>=(\S+)", call.query["q"]).groups()
    theirs = (each for each in forge.repositories if each.owner.lower() == owner.lower())
    hits = [
        {"repository_url": f"{forge.url}/api/v3/repos/{repo.name}", "updated_at": updated}
        for repo in theirs
        for pull in repo.pulls.values()
        if repo.permission(call.user) != "none"
        if (updated := documents.moment(pull.updated_at)) >= since
    ]
    hits.sort(key=lambda each: each["updated_at"], reverse=True)
    return {"total_count": len(hits), "incomplete_results": False, "items": page(forge, call, hits)}


@route("GET", "/installation/repositories")
def installed_repositories(forge, call):
    installed = _visible(forge, call.user, found(call.user.installed_on))
    return {"total_count": len(installed), "repositories": page(forge, call, installed)}


@route("GET", "/orgs/{org}/repos")
def organisation_repositories(forge, call, owner):
    found(owner in forge.organisation_hooks)
    return _visible(forge, call.user, owner)


@route("GET", "/user/repos")
def own_repositories(forge, call):
    """Not the public ones of others."""
    return [
        documents.repository(each) | {"permissions": {"pull": True, "push": False, "admin": False}}
        for each in forge.repositories
        if call.user.site_admin or call.user.name in each.collaborators
    ]


@route("GET", "/user/memberships/orgs")
def own_organisations(forge, call):
    names = forge.organisation_hooks if call.user is forge.maintainer else ()
    return [documents.membership(forge.url, call.user, forge.accounts[each]) for each in names]


@route("GET", "/user/teams")
def own_teams(forge, call):
    return []


@route("POST", "/app-manifests/{code}/conversions", status=201, needs="nothing")
def convert_manifest(forge, call, code):
    owner = forge.accounts[found(forge.app.codes.pop(code, None))]
    return documents.created_app(forge.url, forge.app, owner)


@route("GET", REPO)
def repository(repo, call):
    return documents.repository(repo)


def _hooks(subject, call, owner=None):
    if owner is None:
        return subject.hooks
    found(owner in subject.organisation_hooks)
    found(call.user.site_admin or call.user == subject.maintainer)
    return subject.organisation_hooks[owner]


def _masked(hook):
    return hook | {"config": hook["config"] | {"secret": "********"}}


@route("GET", "/orgs/{org}/hooks")
@route("GET", REPO + "/hooks", needs="admin")
def list_hooks(subject, call, *owner):
    return [_masked(hook) for hook in _hooks(subject, call, *owner)]


@route("POST", "/orgs/{org}/hooks", status=201)
@route("POST", REPO + "/hooks", status=201, needs="admin")
def create_hook(subject, call, *owner):
    hooks = _hooks(subject, call, *owner)
    if any(hook["config"]["url"] == call.body["config"]["url"] for hook in hooks):
        raise invalid("Hook", "config", "Hook already exists")
    hooks.append(documents.hook(subject.url, call.body, "Organization" if owner else "Repository"))
    return _masked(hooks[-1])


@route("PATCH", "/orgs/{org}/hooks/{hook_id}")
@route("PATCH", REPO + "/hooks/{hook_id}", needs="admin")
def edit_hook(subject, call, *names):
    hook = _with_id(_hooks(subject, call, *names[:-1]), names[-1])
    hook.update(call.body)
    return _masked(hook)


@route("DELETE", "/orgs/{org}/hooks/{hook_id}", status=204)
@route("DELETE", REPO + "/hooks/{hook_id}", status=204, needs="admin")
def delete_hook(subject, call, *names):
    hooks = _hooks(subject, call, *names[:-1])
    hooks.remove(_with_id(hooks, names[-1]))


@route("GET", REPO + "/collaborators/{username}/permission", needs="write")
def permission(repo, call, name):
    account = found(repo.forge.accounts.get(name))
    level = repo.permission(account)
    user = documents.user(repo.url, account) | {"role_name": level}
    return {"permission": level, "role_name": level, "user": user}


@route("POST", REPO + "/statuses/{sha}", status=201, needs="write")
def create_status(repo, call, sha):
    description = call.body.get("description") or ""
    if (
        sha
        not in repo.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
    ):
        raise Refusal(422, f"No commit found for SHA: {sha}")
    if call.body["state"] not in ("pending", "success", "failure", "error"):
        raise invalid("Status", "state", "state is not included in the list")
    if len(description) > 140:
        raise invalid("Status", "description", "description is too long (maximum is 140)")
    if any(ord(character) > 0xFFFF for character in description):
        raise invalid("Status", "description", "description doesn't accept 4-byte Unicode")
    defaults = {"context": "default", "description": None, "target_url": None}
    creator = {"creator": documents.user(repo.url, call.user)}
    status = documents.record(repo.url, "avatar") | defaults | call.body | creator
    repo.statuses.setdefault(sha, []).append(status)
    return status


@route("GET", REPO + "/commits/{ref}/statuses")
def list_statuses(repo, call, ref):
    return repo.statuses.get(ref, [])[::-1]


def _pull(repo, number):
    return found(repo.pulls.get(int(number)))


def _with_id(objects, identity):
    return found(next((each for each in objects if each["id"] == int(identity)), None))


def _body(call):
    if not 0 < len(call.body["body"]) <= BODY_CAP:
        raise invalid("Comment", "body", f"Body is blank or too long (maximum is {BODY_CAP})")
    return call.body["body"]


@route("GET", REPO + "/issues/comments")
def all_comments(repo, call):
    return _since(call, repo, "issue_url", lambda pull: pull.comments)


@route("GET", REPO + "/pulls/comments")
def all_inline_comments(repo, call):
    return _since(call, repo, "pull_request_url", lambda pull: pull.submitted_inline())


def _since(call, repo, link, of):
    listed = (c | {link: f"{repo.url}/{n}"} for n, pull in repo.pulls.items() for c in of(pull))
    return [each for each in listed if each["updated_at"] >= call.query["since"]]


@route("GET", REPO + "/pulls/{pull_number}")
def pull(repo, call, number):
    return documents.pull(repo, _pull(repo, number))


def _open_between(repo, head, base):
    return [
        documents.pull(repo, each)
        for each in repo.pulls.values()
        if (each.state, f"{each.source.owner}:{each.head}", each.base) == ("open", head, base)
    ]


@route("GET", REPO + "/pulls")
def pulls(repo, call):
    if "head" in call.query:
        return _open_between(repo, call.query["head"], call.query["base"])
    order = "updated_at" if call.query.get("sort") == "updated" else "created_at"
    listed = sorted(repo.pulls.values(), key=attrgetter(order))
    return [
        documents.listed_pull(repo, each)
        for each in (listed[::-1] if call.query.get("direction") == "desc" else listed)
        if call.query.get("state", "open") in ("all", each.state)
    ]


@route("GET", REPO + "/commits/{ref}")
def commit(repo, call, sha):
    return documents.commit(repo.url, sha, int(repo.git("show", "-s", "--format=%ct", sha)))


@route("POST", REPO + "/pulls", status=201, needs="write")
def create_pull(repo, call):
    if _open_between(repo, f"{repo.owner}:{call.body['head']}", call.body["base"]):
        raise invalid("PullRequest", "head", "A pull request already exists")
    for side in ("head", "base"):
        if not repo.git("branch", "--list", call.body[side]):
            raise invalid("PullRequest", side, "invalid")
    return repo.pull(repo.add_pull(call.user, **call.body))


@route("PATCH", REPO + "/pulls/{pull_number}", needs="write")
def edit_pull(repo, call, number):
    if call.body != {"state": "closed"}:
        raise invalid("PullRequest", "state", "The stand-in can only close one")
    repo.close_pull(int(number))
    return repo.pull(int(number))


@route("GET", REPO + "/git/matching-refs/heads/{folder}/")
def matching_refs(repo, call, folder):
    listed = repo.git("for-each-ref", "--format=%(refname) %(objectname)", f"refs/heads/{folder}/")
    rows = (line.split() for line in listed.splitlines())
    return [{"ref": ref, "object": {"sha": sha, "type": "commit"}} for ref, sha in rows]


@route("POST", REPO + "/labels", status=201, needs="write")
def create_label(repo, call):
    if (name := call.body["name"].lower()) in repo.labels:
        raise invalid("Label", "name", "already_exists")
    repo.labels[name] = documents.label(repo.url, call.body)
    return repo.labels[name]


@route("POST", REPO + "/issues/{issue_number}/labels", needs="write")
def add_labels(repo, call, number):
    labels = _pull(repo, number).labels
    named = [found(repo.labels.get(name.lower())) for name in call.body["labels"]]
    labels += [each for each in named if each not in labels]
    return labels


@route("POST", REPO + "/pulls/{pull_number}/requested_reviewers", status=201, needs="write")
def request_reviewers(repo, call, number):
    change, names = _pull(repo, number), call.body["reviewers"]
    if change.author.name in names:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if not repo.collaborators.keys() >= set(names):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    asked = [repo.forge.accounts[name] for name in names]
    change.reviewers += [each for each in asked if each not in change.reviewers]
    return documents.pull(repo, change)


@route("POST", REPO + "/pulls/{pull_number}/reviews")
def create_review(repo, call, number):
    change = _pull(repo, number)
    review, comments = change.review(call.user, call.body)
    for comment in comments if review["state"] != "PENDING" else []:
        repo.queue_inline(call.user, change, comment)
    return review


@route("GET", REPO + "/pulls/{pull_number}/reviews")
def reviews(repo, call, number):
    return _pull(repo, number).reviews


@route("PUT", REPO + "/pulls/{pull_number}/reviews/{review_id}")
def edit_review(repo, call, number, identity):
    review = _with_id(_pull(repo, number).reviews, identity)
    review["body"] = _body(call)
    return review


@route("GET", REPO + "/pulls/{pull_number}/comments")
def inline_comments(repo, call, number):
    return _pull(repo, number).submitted_inline()


@route("POST", REPO + "/pulls/{pull_number}/comments/{comment_id}/replies", status=201)
def reply(repo, call, number, identity):
    first = _with_id(_pull(repo, number).inline, identity)
    if "in_reply_to_id" in first:
        raise invalid("PullRequestReviewComment", "in_reply_to", "is not a top-level comment")
    return repo.add_reply(call.user, int(number), first["id"], _body(call))


@route("GET", REPO + "/issues/{issue_number}")
def issue(repo, call, number):
    if change := repo.pulls.get(int(number)):
        links = dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), repo.url)
        return documents.issue(repo, change.number, change.title, change.body, change.author) | {
            "pull_request": links
        }
    return documents.issue(repo, int(number), **found(repo.issues.get(int(number))))


def _inline(repo, identity):
    return _with_id([each for pull in repo.pulls.values() for each in pull.inline], identity)


@route("PATCH", REPO + "/pulls/comments/{comment_id}", needs="write")
def edit_inline_comment(repo, call, identity):
    comment = _inline(repo, identity)
    comment["body"] = _body(call)
    return comment


@route("GET", REPO + "/pulls/comments/{comment_id}/reactions")
def reactions(repo, call, identity):
    return repo.reactions.get(_inline(repo, identity)["id"], [])


@route("GET", REPO + "/issues/{issue_number}/comments")
def comments(repo, call, number):
    return _pull(repo, number).comments


@route("POST", REPO + "/issues/{issue_number}/comments", status=201)
def create_comment(repo, call, number):
    return repo.add_comment(call.user, _pull(repo, number).number, _body(call))


@route("PATCH", REPO + "/issues/comments/{comment_id}", needs="write")
def edit_comment(repo, call, identity):
    comment = _with_id([each for pull in repo.pulls.values() for each in pull.comments], identity)
    comment["body"] = _body(call)
    return comment
