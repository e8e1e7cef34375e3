"""How far a review has come, read from a call that passes through a proxy."""

import json
import re

from tests.chaos.changes import index_in
from tests.chaos.forges import Stage


class Stages:
    """Each method returns a stage and its change. Either is None where the call does not say."""

    def __init__(self, forge, changes):
        self._forge = forge
        self._by_index = {change.index: change for change in changes}
        self._by_number = {(forge.key(each.repository), each.number): each for each in changes}
        self._by_head = {head: change for change in changes for head in change.heads}

    def of_webhook(self, call):
        if change := self._by_head.get(self._forge.announced_head(call)):
            return Stage.WEBHOOK, change
        if place := self._forge.commented_on(call):
            return Stage.WEBHOOK, self._by_number[place]
        return None, None

    def of_model_call(self, call):
        return Stage.MODEL, self._by_index[index_in(call.body.decode())]

    def of_forge_call(self, call):
        for stage, pattern in self._forge.calls:
            if found := re.fullmatch(pattern, f"{call.method} {call.path}"):
                return stage, self._by_number[found[1], int(found[2])]
        if call.method == "POST" and "/statuses/" in call.path:
            pending = json.loads(call.body)["state"] in ("pending", "running")
            return Stage.PENDING if pending else Stage.VERDICT, self._by_head[status_head(call)]
        if call.method == self._forge.edit_method:
            return Stage.EDIT, None
        if call.path.endswith("/git-upload-pack") and b"command=ls-refs" not in call.body:
            return Stage.FETCH, None
        return None, None


def status_head(call):
    return call.path.rpartition("/")[2]
