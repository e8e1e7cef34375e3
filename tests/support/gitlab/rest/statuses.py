"""Commits and their statuses."""

from operator import attrgetter

from tests.support.gitlab import documents, pipelines
from tests.support.gitlab.routing import PROJECT, route


@route("GET", PROJECT + "/repository/commits/{sha}")
def commit(repo, call, sha):
    return repo.commit(sha) | {"project_id": repo.id}


@route("GET", PROJECT + "/repository/commits/{sha}/statuses")
def statuses(repo, call, sha):
    """Of every pipeline of the commit, with the project's own jobs."""
    repo.commit(sha)
    runs = [each for each in repo.pipelines if each.sha == sha]
    jobs = [job for run in runs for job in (run.jobs if call.sent.flag("all") else run.latest_jobs)]
    descending = call.sent.text("sort", "asc", among=("asc", "desc")) == "desc"
    jobs.sort(key=attrgetter("id"), reverse=descending)
    filters = {name: call.sent.text(name) for name in ("ref", "name", "pipeline_id")}
    return [
        each
        for each in map(documents.status, jobs)
        if all(str(each[name]) == value for name, value in filters.items() if value)
    ]


@route("POST", PROJECT + "/statuses/{sha}", status=201, needs="developer")
def create_status(repo, call, sha):
    sent = call.sent
    state = sent.text("state", required=True, among=pipelines.STATES)
    job = pipelines.set_status(
        repo,
        call.user,
        repo.commit(sha)["id"],
        state,
        name=sent.text("name") or sent.text("context") or "default",
        pipeline_id=sent.number("pipeline_id"),
        **{name: sent.text(name) for name in ("ref", "description", "target_url")},
    )
    return documents.status(job)


@route("GET", PROJECT + "/pipelines")
def list_pipelines(repo, call):
    """It keeps no time of change, so `updated_after` leaves none out."""
    return [documents.listed_pipeline(each) for each in reversed(repo.pipelines)]
