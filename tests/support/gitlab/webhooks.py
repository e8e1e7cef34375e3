"""Hooks, which pause when their deliveries fail. An event that a paused hook misses is lost."""

import json
import time
import uuid
from dataclasses import dataclass, field

from tests.support.github import webhooks
from tests.support.github.accounts import ids

TITLES = {
    "push_events": "Push Hook",
    "merge_requests_events": "Merge Request Hook",
    "note_events": "Note Hook",
    "confidential_note_events": "Confidential Note Hook",
    "pipeline_events": "Pipeline Hook",
}
_NEVER_SENT = """issues confidential_issues tag_push job wiki_page deployment feature_flag releases
emoji resource_access_token repository_update subgroup member"""
_PAUSES_AT, _ENDS_AT = 4, 40


def _defaults():
    off = [*TITLES, *(f"{name}_events" for name in _NEVER_SENT.split())]
    return dict.fromkeys(off, False) | {"push_events": True, "enable_ssl_verification": True}


@dataclass(kw_only=True, eq=False)
class Hook:
    url: str = ""
    token: str | None = None
    settings: dict = field(default_factory=_defaults)
    texts: dict = field(default_factory=dict)
    failures: int = 0  # in a row
    disabled_until: float | None = None
    id: int = field(default_factory=lambda: next(ids))
    created_at: float = field(default_factory=time.time)

    @property
    def alert_status(self):
        if self.failures >= _ENDS_AT:
            return "disabled"
        return "temporarily_disabled" if time.time() < (self.disabled_until or 0) else "executable"

    def end_pause(self):
        """As if its time had passed. The failures still count."""
        self.disabled_until = time.time() - 1

    def record(self, status):
        if status is not None and status < 400:
            self.failures, self.disabled_until = 0, None
        elif self.alert_status == "executable":
            self.failures += 1
            if self.failures >= _PAUSES_AT:
                pause = min(60 * 2 ** (self.failures - _PAUSES_AT), 86_400)
                self.disabled_until = time.time() + pause


class Webhooks(webhooks.Webhooks):
    def __init__(self):
        super().__init__()
        self._hooks = {}  # by the key of each delivery

    def queue(self, hooks, event, payload):
        """Each hook gets a key of its own, and only `X-Gitlab-Event-UUID` is the same."""
        identity = str(uuid.uuid4())
        self._waiting += [self.prepare(hook, event, payload, identity) for hook in hooks]

    def prepare(self, hook, event, payload, identity):
        key = str(uuid.uuid4())
        self._hooks[key] = hook
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitLab",
            "X-Gitlab-Event": TITLES[event],
            "X-Gitlab-Event-UUID": identity,
            "Idempotency-Key": key,
        } | ({"X-Gitlab-Token": hook.token} if hook.token else {})
        return webhooks.Delivery(url=hook.url, headers=headers, body=json.dumps(payload).encode())

    def send(self, original, *, force=False):
        """None if its hook is paused."""
        hook = self._hooks[original.headers["Idempotency-Key"]]
        if hook.alert_status != "executable" and not force:
            return None
        delivery = super().send(original)
        hook.record(delivery.status)
        return delivery
