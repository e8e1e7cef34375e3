"""Opens a pull request with mistakes in it on a sample project, and waits for its review."""

import base64
import secrets
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from agnus.forges.values import ForgeKind
from agnus.models import Connection, Provider
from agnus.repositories.connect import connect
from workers.stack.gitea import Gitea, GiteaAccount
from workers.stack.ports import LOOPBACK
from workers.stack.process import StackFailure
from workers.stack.supervisor import Supervisor, say

WAIT_SECONDS = 180

_PROJECT = Path(__file__).with_name("project")
_NAME, _PROVIDER = "invoicing", "agnus-demo"
# Changes start from this tag, so that they hold their mistakes even after one was merged.
_FIRST_RELEASE = "v1.0"


def run_demo(gitea: Gitea, supervisor: Supervisor) -> None:
    say("Publishing the sample project...")
    bot = gitea.account("agnus", admin=True)
    maintainer = gitea.account("maintainer")
    project = SampleProject(gitea.url, maintainer)
    project.publish()
    # If last time's port was taken, this is the same Gitea at a new address.
    earlier = Connection.objects.filter(target=project.name, base_url__contains=f"//{LOOPBACK}:")
    earlier.update(base_url=gitea.url)
    connect(project.url, kind=ForgeKind.GITEA, token=bot.token)
    project.let_people_sign_in()

    pull = project.open_pull(gitea.account("author"))
    say("Opened a pull request with a few mistakes. Waiting for the review...")
    deadline = time.monotonic() + WAIT_SECONDS
    supervisor.watch(until=lambda: project.is_reviewed(pull) or time.monotonic() > deadline)

    if project.is_reviewed(pull):
        say(f"\nRead Agnus's review at {pull.url}")
    else:
        say(f"\nNo review after {WAIT_SECONDS} seconds; see the log above. Watch {pull.url}")
    say(f"  To reply or push, sign in to Gitea as maintainer, password {maintainer.password}")


@dataclass(frozen=True, kw_only=True)
class SamplePull:
    url: str
    head: str


class SampleProject:
    def __init__(self, gitea_url: str, maintainer: GiteaAccount) -> None:
        self.name = f"{maintainer.name}/{_NAME}"
        self.url = f"{gitea_url}/{self.name}"
        self._gitea_url, self._maintainer = gitea_url, maintainer
        self._api = f"{gitea_url}/api/v1"
        self._repository = f"/repos/{self.name}"

    def publish(self) -> None:
        """Does only the steps that an earlier run has not."""
        if not self._has(""):
            self._call("POST", "/user/repos", {"name": _NAME})
        if not self._has(f"/tags/{_FIRST_RELEASE}"):
            commit = self._commit("main", "main", "Work out invoice totals", self._maintainer)
            tag = {"tag_name": _FIRST_RELEASE, "target": commit}
            self._call("POST", f"{self._repository}/tags", tag)

    def let_people_sign_in(self) -> None:
        """With a new application each time, since either address may have changed."""
        provider = Provider.objects.filter(slug=_PROVIDER).first() or Provider(slug=_PROVIDER)
        app = {
            "name": "Agnus",
            "redirect_uris": [provider.callback_url],
            "confidential_client": True,
        }
        made = self._call("POST", "/user/applications/oauth2", app)
        provider.name, provider.kind, provider.url = "Gitea", ForgeKind.GITEA, self._gitea_url
        provider.client_id, provider.client_secret = made["client_id"], made["client_secret"]
        provider.save()

    def open_pull(self, author: GiteaAccount) -> SamplePull:
        title = "Charge late fees and send reminders"
        branch = f"late-fees-{secrets.token_hex(3)}"
        repository = self._repository
        self._call("PUT", f"{repository}/collaborators/{author.name}", {"permission": "write"})
        start = {"new_branch_name": branch, "old_ref_name": _FIRST_RELEASE}
        self._call("POST", f"{repository}/branches", start, author)
        head = self._commit("change", branch, title, author)
        pull = {"title": title, "head": branch, "base": "main"}
        opened = self._call("POST", f"{repository}/pulls", pull, author)
        return SamplePull(url=opened["html_url"], head=head)

    def is_reviewed(self, pull: SamplePull) -> bool:
        statuses = self._call("GET", f"{self._repository}/commits/{pull.head}/status")["statuses"]
        return any(s["context"] == "agnus" and s["status"] != "pending" for s in statuses or [])

    def _commit(self, folder: str, branch: str, message: str, account: GiteaAccount) -> str:
        root = _PROJECT / folder
        files = [
            {"operation": "upload", "path": str(path.relative_to(root)), "content": _encode(path)}
            for path in sorted(root.rglob("*"))
            if path.suffix in {".md", ".py"}  # installers add compiled files
        ]
        commit = {"branch": branch, "message": message, "files": files}
        reply = self._call("POST", f"{self._repository}/contents", commit, account)
        return str(reply["commit"]["sha"])

    def _has(self, path: str) -> bool:
        return self._send("GET", self._repository + path).is_success

    def _call(
        self, method: str, path: str, body: object = None, account: GiteaAccount | None = None
    ) -> Any:
        reply = self._send(method, path, body, account)
        if not reply.is_success:
            raise StackFailure(f"Gitea answered {reply.status_code} to {path}: {reply.text}")
        return reply.json() if reply.content else None

    def _send(
        self, method: str, path: str, body: object = None, account: GiteaAccount | None = None
    ) -> httpx2.Response:
        headers = {"Authorization": f"token {(account or self._maintainer).token}"}
        url = self._api + path
        return httpx2.request(method, url, json=body, headers=headers, timeout=60, trust_env=False)


def _encode(path: Path) -> str:
    # Shaped like an AWS key. Written out, it would have scanners flag Agnus's own repository.
    key = b"AKIA" + base64.b32encode(secrets.token_bytes(10))
    return base64.b64encode(path.read_bytes().replace(b"<made up at run time>", key)).decode()
