"""Merge requests and their diffs."""

from datetime import UTC, datetime
from operator import attrgetter

from tests.support.github import documents as github
from tests.support.github.exchange import Refusal
from tests.support.gitlab import documents, pipelines
from tests.support.gitlab.accounts import DEVELOPER
from tests.support.gitlab.refusals import allowed, bad_parameter
from tests.support.gitlab.routing import MERGE_REQUEST, PROJECT, route

_STATES = ("all", "opened", "closed", "locked", "merged")
_TITLE_CAP = 255


@route("GET", PROJECT + "/merge_requests")
def merge_requests(repo, call):
    """Unless told otherwise: in any state, the newest first. `closed` leaves out the merged."""
    sent = call.sent
    state = sent.text("state", "all", among=_STATES)
    order = sent.text("order_by", "created_at", among=("created_at", "updated_at", "title"))
    descending = sent.text("sort", "desc", among=("asc", "desc")) == "desc"
    since = _seconds(sent, "updated_after")
    return [
        documents.listed_merge_request(each)
        for each in sorted(repo.pulls.values(), key=attrgetter(order), reverse=descending)
        if state in ("all", each.status) and each.updated_at >= since
        if sent.text("source_branch", "") in ("", each.head)
        if sent.text("target_branch", "") in ("", each.base)
    ]


@route("GET", "/groups/{group}/merge_requests")
def group_merge_requests(group, call):
    theirs = (each for each in call.forge.repositories if group in each.groups)
    listed = [
        one for repo in theirs if repo.access(call.user) for one in merge_requests(repo, call)
    ]
    return sorted(listed, key=lambda each: each["updated_at"], reverse=True)


@route("POST", PROJECT + "/merge_requests", status=201, needs="developer")
def create_merge_request(repo, call):
    head, base, _ = (
        call.sent.text(name, required=True) for name in ("source_branch", "target_branch", "title")
    )
    _check_branch(repo, "source_branch", head)
    if head == base:
        raise Refusal(400, ["You can't use same project/branch for source and target"])
    for each in repo.pulls.values():
        if (each.state, each.source, each.head, each.base) == ("open", repo, head, base):
            text = "Another open merge request already exists for this source branch"
            raise Refusal(409, [f"{text}: !{each.number}"])
    pull = repo.pulls[repo.add_pull(call.user, head, **_fields(repo, call.sent, []))]
    return documents.merge_request(pull, prepared=pull.unprepared_reads <= 0)


@route("GET", MERGE_REQUEST)
def merge_request(pull, call):
    return documents.merge_request(pull, prepared=pull.read_prepared())


@route("PUT", MERGE_REQUEST)
def edit_merge_request(pull, call):
    repo = pull.repository
    allowed(call.user == pull.author or repo.access(call.user) >= DEVELOPER)
    event = "state_event" in call.sent and call.sent.text("state_event", among=("close", "reopen"))
    fields = _fields(repo, call.sent, pull.labels)
    if not fields and not event:
        raise bad_parameter("at least one parameter must be provided")
    if event and not pull.merged:
        fields["state"] = "closed" if event == "close" else "open"
    repo.update_pull(pull, call.user, **fields)
    return documents.merge_request(pull, prepared=pull.unprepared_reads <= 0)


@route("GET", MERGE_REQUEST + "/versions")
def versions(pull, call):
    listed = reversed(pull.versions) if pull.read_prepared() else []
    return [documents.version(pull, each) for each in listed]


@route("GET", MERGE_REQUEST + "/diffs")
def diffs(pull, call):
    """Each has its hunks only, with no lines that name the file."""
    latest = pull.versions[-1]
    files = latest.files if pull.read_prepared() else {}
    whole = documents.each("collapsed too_large generated_file", False)
    return [each | whole | {"diff": latest.hunks(paths)} for paths, each in files.items()]


@route("GET", MERGE_REQUEST + "/pipelines")
def merge_request_pipelines(pull, call):
    runs = [each for each in call.forge.pipelines if pipelines.belongs_to(pull, each)]
    runs.sort(key=lambda each: (each.pull is pull, each.id), reverse=True)
    return [documents.listed_pipeline(each) for each in runs]


def _fields(repo, sent, labels):
    fields = {}
    if "title" in sent:
        fields["title"] = sent.text("title", "").strip()
        if not 0 < len(fields["title"]) <= _TITLE_CAP:
            raise Refusal(400, {"title": [f"is blank or too long (maximum is {_TITLE_CAP})"]})
    if "target_branch" in sent:
        fields["base"] = _check_branch(repo, "target_branch", sent.text("target_branch"))
    if "reviewer_ids" in sent:
        fields["reviewers"] = _reviewers(repo, sent.several("reviewer_ids"))
    if sent.keys() & {"labels", "add_labels", "remove_labels"}:
        names = sent.several("labels") if "labels" in sent else [each["name"] for each in labels]
        fields["labels"] = [
            repo.labels.setdefault(name, github.label(repo.url, {"name": name}))
            for name in dict.fromkeys([*names, *sent.several("add_labels")])
            if name not in sent.several("remove_labels")
        ]
    if "description" in sent:
        fields["body"] = repo.run_quick_actions(sent.text("description", ""))
    return fields


def _reviewers(repo, identities):
    """They replace the present ones. Whoever cannot be one is left out, with no error."""
    if not all(each.isdecimal() for each in identities):
        raise bad_parameter("reviewer_ids is invalid")
    able = {str(each.id): each for each in repo.forge.users if repo.shows_code_to(each)}
    chosen = [able[each] for each in dict.fromkeys(identities) if each in able]
    return chosen[:1] if repo.forge.free_tier else chosen


def _check_branch(repo, name, branch):
    if branch not in repo.branches:
        raise Refusal(400, {name: ["does not exist"]})
    return branch


def _seconds(sent, name):
    try:
        moment = datetime.fromisoformat(sent.text(name) or "1970-01-01")
    except ValueError:
        raise bad_parameter(f"{name} is invalid") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
