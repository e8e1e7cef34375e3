"""Pipelines, and how a commit status finds its way into one."""

import re
import time
from dataclasses import dataclass, field

from tests.support.github.accounts import ids
from tests.support.github.exchange import Refusal
from tests.support.gitlab import events, readers
from tests.support.gitlab.accounts import MAINTAINER
from tests.support.gitlab.refusals import allowed, found

STATES = ("pending", "running", "success", "failed", "canceled", "skipped")
FIELD_CAP = 255
_UNFINISHED = STATES[:2]
# From a state, to a state: the name of the step that is refused.
_REFUSED = {
    ("pending", "pending"): "enqueue",
    ("running", "pending"): "enqueue",
    ("running", "running"): "run",
    ("running", "skipped"): "skip",
}


@dataclass(kw_only=True, eq=False)
class Job:
    """One of the project's own, or else a commit status."""

    pipeline: "Pipeline"
    name: str
    author: object
    external: bool = True
    status: str = "created"
    description: str | None = None
    target_url: str | None = None
    id: int = field(default_factory=lambda: next(ids))
    created_at: float = field(default_factory=time.time)
    started_at: float | None = None
    finished_at: float | None = None

    def move(self, state):
        before, self.status = self.pipeline.status, state
        if self not in self.pipeline.jobs:
            self.pipeline.jobs.append(self)
        if state == "running":
            self.started_at = time.time()
        elif state != "pending":
            self.finished_at = time.time()
        if self.pipeline.status != before:
            events.pipeline(self.pipeline)


@dataclass(kw_only=True, eq=False)
class Pipeline:
    project: object
    sha: str
    ref: str
    source: str
    user: object
    pull: object = None  # the merge request that it was started for, if not for a branch
    source_sha: str | None = None  # that one's head, if `sha` is a trial merge
    id: int = field(default_factory=lambda: next(ids))
    created_at: float = field(default_factory=time.time)
    jobs: list = field(default_factory=list)

    @property
    def latest_jobs(self):
        return list({job.name: job for job in self.jobs}.values())

    @property
    def status(self):
        states = {job.status for job in self.latest_jobs}
        if not states:
            return "created"
        if states & set(_UNFINISHED):
            return "pending" if states <= {"pending", "skipped"} else "running"
        return next(each for each in ("failed", "canceled", "success", "skipped") if each in states)

    def tests(self, sha):
        return sha in (self.sha, self.source_sha)


def start(pull, kind):
    project = {"detached": pull.repository, "merged-results": pull.repository}.get(
        kind, pull.source
    )
    assert kind != "fork" or project is not pull.repository, "It is not from a fork."
    if kind == "branch":
        traits = {"sha": pull.head_sha, "ref": pull.head, "source": "push"}
    else:
        assert kind in ("detached", "merged-results", "fork")
        traits = {"sha": pull.head_sha, "ref": pull.ref, "source": "merge_request_event"}
        traits["pull"] = pull
    if kind == "merged-results":
        sha = project.commit_merge(pull, "Trial merge", project.branches[pull.base], pull.head_sha)
        traits |= {"sha": sha, "ref": pull.ref.replace("/head", "/merge")}
        traits["source_sha"] = pull.head_sha
        project.git("update-ref", traits["ref"], sha)
    pipeline = _create(project, user=pull.author, **traits)
    job = Job(pipeline=pipeline, name="test", author=pull.author, external=False)
    for state in _UNFINISHED:
        job.move(state)
    return pipeline


def choose_head(pull):
    """A merge request's own pipelines beat its branch's, then the newest wins.

    While the head commit has none, the pipeline of an earlier commit stays.
    """
    candidates = [
        each
        for each in pull.repository.forge.pipelines
        if each.tests(pull.head_sha) and belongs_to(pull, each)
    ]
    best = max(candidates, key=lambda each: (each.pull is pull, each.id), default=None)
    pull.head_pipeline = best or pull.head_pipeline


def belongs_to(pull, pipeline):
    if pipeline.pull:
        return pipeline.pull is pull
    return (pipeline.project, pipeline.ref) == (pull.source, pull.head)


def set_status(project, user, sha, state, *, name, ref, pipeline_id, **details):
    pipeline = _pipeline_for(project, user, sha, ref, pipeline_id)
    allowed(pipeline.ref not in project.protected or project.access(user) >= MAINTAINER)
    _validate(pipeline, name, details)
    mine = (job for job in pipeline.jobs if (job.name, job.author) == (name, user))
    job = next((each for each in mine if each.status in _UNFINISHED), None)
    job = job or Job(pipeline=pipeline, name=name, author=user)
    if step := _REFUSED.get((job.status, state)):
        reason = f'(Reason(s): Status cannot transition via "{step}")'
        raise Refusal(400, f"Cannot transition status via :{step} from :{job.status} {reason}")
    # A blank one is ignored, so the earlier text stays.
    vars(job).update({key: value for key, value in details.items() if value})
    job.move(state)
    project.statuses.setdefault(sha, []).append(readers.status(job))
    if project.forge.older_statuses:
        for pull in project.forge.open_pulls():
            if (pull.source, pull.head, pull.head_sha) == (project, pipeline.ref, sha):
                pull.head_pipeline = pipeline
    return job


def _pipeline_for(project, user, sha, ref, pipeline_id):
    """The newest that matches. Failing that a new one, which stays if the status is refused."""
    for each in reversed(project.pipelines):
        if each.sha == sha and ref in (None, each.ref) and pipeline_id in (None, each.id):
            return each
    if ref is None:
        holders = project.git("branch", "--format=%(refname:lstrip=2)", "--contains", sha)
        ref = holders.partition("\n")[0]
    found(ref, "References for commit")
    found(not pipeline_id or project.forge.older_statuses, "Pipeline for pipeline_id, sha and ref")
    return _create(project, sha=sha, ref=ref, source="external", user=user)


def _validate(pipeline, name, details):
    for key, value in details.items():
        if len(value or "") > FIELD_CAP:
            raise Refusal(400, {key: [f"is too long (maximum is {FIELD_CAP} characters)"]})
    if (url := details["target_url"]) and not re.match(r"https?://[^/\s]", url):
        raise Refusal(400, {"target_url": ["is blocked: Only allowed schemes are http, https"]})
    if any(job.name == name and not job.external for job in pipeline.jobs):
        raise Refusal(400, {"name": ["has already been taken"]})


def _create(project, **traits):
    pipeline = Pipeline(project=project, **traits)
    project.forge.pipelines.append(pipeline)
    for pull in project.forge.open_pulls():
        if belongs_to(pull, pipeline):
            choose_head(pull)
    return pipeline
