"""What differs between the forges that a run can use: real Gitea, and the stand-in for GitLab."""

import json
from enum import StrEnum

from tests.support.gitea import Forge
from tests.support.gitlab import GitLab
from tests.support.servers import temporary_site
from workers.stack.gitea import Gitea
from workers.stack.programs import GITEA


class Stage(StrEnum):
    WEBHOOK = "webhook"
    READ = "pull request's read"
    PENDING = "pending status"
    FETCH = "fetch"
    MODEL = "model call"
    REVIEW = "review"
    SUMMARY = "summary"
    EDIT = "edit"
    VERDICT = "verdict"


class OnGitea:
    delivery_header, edit_method, error_state = "X-Gitea-Delivery", "PATCH", "error"
    # Each captures `key(repository)` and a number.
    calls = (
        (Stage.READ, r"GET /api/v1/repos/(\S+)/pulls/(\d+)"),
        (Stage.REVIEW, r"POST /api/v1/repos/(\S+)/pulls/(\d+)/reviews"),
        (Stage.SUMMARY, r"POST /api/v1/repos/(\S+)/issues/(\d+)/comments"),
    )

    def __init__(self, stack, folder):
        self._server, self._folder = Gitea(stack.enter_context(temporary_site(GITEA))), folder
        stack.callback(self._server.process.stop)
        self.url = self._server.url

    def start(self):
        self._server.process.start()
        return Forge(self._server, self._folder)

    def key(self, repository):
        return repository.name

    def announced_head(self, call):
        event = json.loads(call.body)
        if event.get("action") in ("opened", "synchronized"):
            return event["pull_request"]["head"]["sha"]
        return None

    def commented_on(self, call):
        if "comment" in (event := json.loads(call.body)) and event["sender"]["login"] != "agnus":
            return event["repository"]["full_name"], event["issue"]["number"]
        return None

    def states(self, repository, head):
        statuses = repository.api("GET", f"/statuses/{head}?limit=50")
        return [each["status"] for each in sorted(statuses, key=lambda each: each["id"])]

    def inline(self, repository, number):
        """Those of a pending review too."""
        paths = (f"/pulls/{number}/reviews/{r['id']}/comments" for r in repository.reviews(number))
        return [comment["body"] for path in paths for comment in repository.api("GET", path)]

    def begin_review(self, call, forward):
        """Gitea adds a review's comments one by one, and a failure leaves them pending."""
        sent = json.loads(call.body)
        sent |= {
            "event": "PENDING",
            "body": sent["body"] or "Begun",
            "comments": sent["comments"][:1],
        }
        call.body = json.dumps(sent).encode()
        return forward().status < 300


class OnGitLab:
    delivery_header, edit_method, error_state = "Idempotency-Key", "PUT", "failure"
    _REQUEST = r"/api/v4/projects/(\d+)/merge_requests"
    calls = (
        (Stage.READ, rf"GET {_REQUEST}/(\d+)"),
        # A review is several calls. Faults meet the first in some, and the last in others.
        (Stage.REVIEW, rf"POST {_REQUEST}/(\d*[13579])/draft_notes"),
        (Stage.REVIEW, rf"POST {_REQUEST}/(\d*[02468])/draft_notes/bulk_publish"),
        (Stage.REVIEW, rf"POST {_REQUEST}/(\d+)/discussions/\w+/notes"),
        (Stage.SUMMARY, rf"POST {_REQUEST}/(\d+)/notes"),
    )

    def __init__(self, stack, folder):
        (scratch := folder / "gitlab").mkdir()
        self._forge = GitLab(scratch)
        stack.callback(self._forge.stop)
        self.url = self._forge.url

    def start(self):
        return self._forge

    def key(self, repository):
        return str(repository.id)

    def announced_head(self, call):
        event = json.loads(call.body)
        about = event["object_attributes"]
        if event["object_kind"] == "merge_request" and (
            about["action"] == "open" or about.get("oldrev")
        ):
            return about["last_commit"]["id"]
        return None

    def commented_on(self, call):
        event = json.loads(call.body)
        if event["object_kind"] == "note" and event["user"]["username"] != "agnus":
            return str(event["project_id"]), event["merge_request"]["iid"]
        return None

    def states(self, repository, head):
        return [each["state"] for each in repository.statuses.get(head, [])]

    def inline(self, repository, number):
        return [each["body"] for each in repository.inline_comments(number)]

    def begin_review(self, call, forward):
        """A draft is saved, or else all of them are and none is published."""
        return call.path.endswith("/bulk_publish") or forward().status < 300


FORGES = {"gitea": OnGitea, "gitlab": OnGitLab}
