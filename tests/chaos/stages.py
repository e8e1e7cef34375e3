"""How far a review has come, read from a call that passes through a proxy."""

import json
import re
from enum import StrEnum

from tests.chaos.changes import index_in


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


_ON_A_PULL = {
    Stage.READ: r"GET /api/v1/repos/(\S+)/pulls/(\d+)",
    Stage.REVIEW: r"POST /api/v1/repos/(\S+)/pulls/(\d+)/reviews",
    Stage.SUMMARY: r"POST /api/v1/repos/(\S+)/issues/(\d+)/comments",
}


class Stages:
    """Each method returns a stage and its change. Either is None where the call does not say."""

    def __init__(self, changes):
        self._by_index = {change.index: change for change in changes}
        self._by_number = {(each.repository.name, each.number): each for each in changes}
        self._by_head = {head: change for change in changes for head in change.heads}

    def of_webhook(self, call):
        if change := self._by_head.get(announced_head(call)):
            return Stage.WEBHOOK, change
        if "comment" in (event := json.loads(call.body)) and event["sender"]["login"] != "agnus":
            place = event["repository"]["full_name"], event["issue"]["number"]
            return Stage.WEBHOOK, self._by_number[place]
        return None, None

    def of_model_call(self, call):
        return Stage.MODEL, self._by_index[index_in(call.body.decode())]

    def of_forge_call(self, call):
        for stage, pattern in _ON_A_PULL.items():
            if found := re.fullmatch(pattern, f"{call.method} {call.path}"):
                return stage, self._by_number[found[1], int(found[2])]
        if "/statuses/" in call.path:
            pending = json.loads(call.body)["state"] == "pending"
            return Stage.PENDING if pending else Stage.VERDICT, self._by_head[status_head(call)]
        if call.method == "PATCH":
            return Stage.EDIT, None
        if call.path.endswith("/git-upload-pack") and b"command=ls-refs" not in call.body:
            return Stage.FETCH, None
        return None, None


def announced_head(call):
    event = json.loads(call.body)
    if event.get("action") in ("opened", "synchronized"):
        return event["pull_request"]["head"]["sha"]
    return None


def status_head(call):
    return call.path.rpartition("/")[2]
