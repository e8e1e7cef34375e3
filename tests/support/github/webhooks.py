"""Signed deliveries: one attempt each, as on GitHub."""

import hmac
import json
import uuid
from collections import deque
from dataclasses import dataclass
from urllib.parse import urlencode

import httpx2


@dataclass(kw_only=True)
class Delivery:
    url: str
    headers: dict
    body: bytes
    status: int | None = None  # None if nobody answered


class Webhooks:
    def __init__(self):
        self.deliveries = []
        self.held = False  # while True, deliveries wait for `flush(force=True)`
        self._waiting = deque()

    def queue(self, hooks, event, payload):
        for hook in hooks:
            if hook["active"] and event in hook["events"]:
                self._waiting.append(_signed(hook["config"], event, json.dumps(payload)))

    def flush(self, *, force=False):
        while force or not self.held:
            try:
                delivery = self._waiting.popleft()
            except IndexError:
                return
            self.send(delivery)

    def send(self, original):
        delivery = Delivery(url=original.url, headers=original.headers, body=original.body)
        self.deliveries.append(delivery)
        options = {"timeout": 30, "trust_env": False, "verify": False}  # plain HTTP on loopback
        try:
            delivery.status = httpx2.post(
                delivery.url, headers=delivery.headers, content=delivery.body, **options
            ).status_code
        except httpx2.TransportError:
            delivery.status = None
        return delivery


def _signed(config, event, payload):
    as_json = config.get("content_type") == "json"
    body = (payload if as_json else urlencode({"payload": payload})).encode()
    headers = {
        "Content-Type": "application/json" if as_json else "application/x-www-form-urlencoded",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": str(uuid.uuid4()),
    }
    if secret := config.get("secret"):
        digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
        headers["X-Hub-Signature-256"] = f"sha256={digest}"
    return Delivery(url=config["url"], headers=headers, body=body)
