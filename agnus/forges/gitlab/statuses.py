"""On GitLab a status is a job in some pipeline, and only the head pipeline gates a merge."""

from contextlib import suppress

from agnus.errors import TryLater
from agnus.forges.api import STATUS_CONTEXT, Api, fitted, segment
from agnus.forges.gitlab import shapes
from agnus.forges.protocol import ForgeRefused, NotOnForge
from agnus.forges.replies import Forbidden
from agnus.forges.shapes import Id, Shape, Text
from agnus.forges.values import StatusState

MAX_DESCRIPTION = 255
# Each in turn. A status cannot be given the state that it has, even to change its words.
_STATES = {
    StatusState.PENDING: ("pending", "running"),
    StatusState.SUCCESS: ("success",),
    StatusState.FAILURE: ("failed",),
    StatusState.ERROR: ("failed",),
}


class _Status(Shape):
    id: Id
    status: str
    ref: Text | None = None
    pipeline_id: Id | None = None


def latest_state(api: Api, project: str, sha: str) -> StatusState | None:
    latest = max(_ours(api, project, sha), key=lambda each: each.id, default=None)
    return next((ours for ours in _STATES if latest and latest.status in _STATES[ours]), None)


def _ours(api: Api, project: str, sha: str) -> list[_Status]:
    path = f"{project}/repository/commits/{segment(sha)}/statuses?name={STATUS_CONTEXT}"
    return api.every(_Status, path)


class Status:
    def __init__(self, api: Api, project: str, state: StatusState, text: str, url: str) -> None:
        """`project` is the path of the merge request's own project in the API."""
        self._api, self._project, self._state = api, project, state
        self._said = {"name": STATUS_CONTEXT, "description": fitted(text, MAX_DESCRIPTION)}
        self._said |= {"target_url": url} if url else {}

    def set(self, sha: str, request: shapes.MergeRequest | None) -> None:
        """It never starts a pipeline beside one of the project's, which it would replace."""
        head = self._head_pipeline(sha, request)
        is_posted = bool(head and self._join(head))
        if is_posted and self._state is StatusState.PENDING:
            return
        # An earlier one may wait in a pipeline from before the project's own began.
        for ours in _ours(self._api, self._project, sha):
            is_done = head and is_posted and ours.pipeline_id == head.id
            if not is_done and (ours.status in ("pending", "running") or not is_posted):
                self._post(self._project, sha, ours.ref, ours.pipeline_id)
                is_posted = True
        if not is_posted:
            self._post(self._project, sha, self._ref(sha, request), None)

    def _head_pipeline(
        self, sha: str, request: shapes.MergeRequest | None
    ) -> shapes.Pipeline | None:
        """If it is this commit's. That of merged results runs on a commit of its own."""
        if not (request and request.sha == sha and (head := request.head_pipeline)):
            return None
        if head.sha == sha:
            return head
        with suppress(NotOnForge):
            path = f"{self._project}/repository/commits/{head.sha}"
            if sha in self._api.call("GET", path).read(shapes.Commit).parent_ids:
                return head
        return None

    def _join(self, head: shapes.Pipeline) -> bool:
        """False without rights to it, as in a fork or on a protected branch."""
        if head.ran_nothing and _STATES[self._state] != ("failed",):
            return False  # our job would be its only one, and turn it green
        project = f"/projects/{head.project_id}" if head.project_id else self._project
        try:
            self._post(project, head.sha, head.ref, head.id)
        except (Forbidden, NotOnForge):
            said = f"Does not gate: no rights to the pipeline. {self._said['description']}"
            self._said["description"] = fitted(said, MAX_DESCRIPTION)
            return False
        return True

    def _ref(self, sha: str, request: shapes.MergeRequest | None) -> str | None:
        """For a pipeline of our own. Only on the source branch can it become the head pipeline."""
        if not request:
            return None
        is_own = request.source_project_id == request.target_project_id
        # Where the project has pipelines, our lone success must not stand in for a missing one.
        has_own_runs = request.head_pipeline and request.head_pipeline.source != "external"
        may_lead = is_own and request.sha == sha and not has_own_runs
        return request.source_branch if may_lead else f"refs/merge-requests/{request.iid}/head"

    def _post(self, project: str, sha: str, ref: str | None, pipeline: int | None) -> None:
        place = {
            key: value for key, value in {"ref": ref, "pipeline_id": pipeline}.items() if value
        }
        for state in _STATES[self._state]:
            try:
                sent = {**self._said, **place, "state": state}
                self._api.call("POST", f"{project}/statuses/{segment(sha)}", sent)
            except ForgeRefused as refusal:
                if "Another update" in str(refusal):
                    raise TryLater(str(refusal), retry_after=2) from None
                if "Cannot transition" not in str(refusal):
                    raise
            else:
                return
