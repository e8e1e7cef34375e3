"""Pull requests on Gitea, and the webhook that announces each."""

import hmac
import json
import subprocess
from dataclasses import dataclass
from uuid import uuid4

from tests.bench.load.changes import Change


@dataclass(frozen=True, kw_only=True)
class Pull:
    change: Change
    repository: str
    number: int
    sha: str
    payload: bytes

    def delivery(self, secret):
        """The headers that Gitea would send with the payload."""
        return {
            "Content-Type": "application/json",
            "X-Gitea-Event": "pull_request",
            "X-Gitea-Delivery": str(uuid4()),
            "X-Gitea-Signature": hmac.new(secret.encode(), self.payload, "sha256").hexdigest(),
        }


def open_pulls(repository, changes):
    """They are opened beforehand, as Gitea cannot open 200 at once."""
    clone = repository.clone(repository.forge.author)
    commits = b"".join(map(_commit, changes))
    subprocess.run(["git", "fast-import", "--quiet"], input=commits, cwd=clone.path, check=True)
    clone.git("push", "--quiet", "origin", *(change.name for change in changes))
    about = repository.api("GET", "")
    return [_open(repository, about, change) for change in changes]


def _open(repository, about, change):
    wanted = {"head": change.name, "base": "main", "title": change.name}
    pull = repository.api("POST", "/pulls", user=repository.forge.author, json=wanted)
    event = {"action": "opened", "number": pull["number"], "sender": pull["user"]}
    return Pull(
        change=change,
        repository=repository.name,
        number=pull["number"],
        sha=pull["head"]["sha"],
        payload=json.dumps({**event, "pull_request": pull, "repository": about}).encode(),
    )


def _commit(change):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    header = f"commit refs/heads/{change.name}\ncommitter author <author@example.com> 0 +0000\n"
    files = (f"M 100644 inline {path}\n{data(text)}" for path, text in change.files.items())
    return f"{header}{data(change.name)}from refs/heads/main\n{''.join(files)}".encode()
