"""Agnus as `agnus up` runs it, with default settings. Its PostgreSQL and Redis count as its own."""

import json
from contextlib import contextmanager

from tests.bench.load.changes import REMARKS
from tests.bench.load.usage import Usage
from tests.support.model import review
from tests.support.stack import Stack
from tests.support.waiting import wait_until


class Agnus:
    name = "Agnus"
    has_tools = True

    def __init__(self, stack, proxy, token):
        self.stack, self._proxy, self._token = stack, proxy, token
        self.webhook_url = f"{stack.url}/api/webhooks/gitea"
        self.usage = Usage(stack.process.pid)
        self.secrets = {}

    def connect(self, repository):
        url, token = f"{self._proxy.url}/{repository.name}", {"AGNUS_FORGE_TOKEN": self._token}
        done = self.stack.run("connect", url, "--forge", "gitea", env=token)
        assert done.returncode == 0, done.stderr
        hook = next(call for call in reversed(self._proxy.calls) if b'"secret"' in call.body)
        self.secrets[repository.name] = json.loads(hook.body)["config"]["secret"]
        # The benchmark sends the webhooks itself, to time them.
        for each in repository.api("GET", "/hooks"):
            repository.api("DELETE", f"/hooks/{each['id']}")

    def wait_until_idle(self):
        busy = "SELECT 1 FROM agnus_job WHERE state IN ('queued', 'running') AND run_after < now()"
        wait_until(lambda: not self.stack.sql(busy), "Agnus to finish its jobs", timeout=1800)

    def check_warm(self):
        """Without its index Agnus would go on, and look cheaper than it is."""
        assert self.stack.sql("SELECT 1 FROM reviews_parsedfile OFFSET 500"), self.stack.output

    def model_reply(self, lines):
        common = {"severity": "warning", "category": "logic", "confidence": 0.9}
        return review(
            {"file": path, "line": number, "evidence": text, "description": remark, **common}
            for (path, number, text), remark in zip(lines, REMARKS, strict=False)
        )

    def ends_review(self, call, pull):
        """Its last write, after the comments and the summary."""
        verdict = call.path.endswith(f"/statuses/{pull.sha}") and json.loads(call.body)["state"]
        assert verdict != "error", call.body
        return verdict in ("success", "failure")


@contextmanager
def running_agnus(proxy, model, token):
    with Stack(env=model.env) as stack:
        yield Agnus(stack, proxy, token)
