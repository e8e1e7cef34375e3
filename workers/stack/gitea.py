"""Gitea on SQLite and loopback, for the demo and the tests."""

import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import httpx2

from workers.stack.folders import hand_to_servers, private_folder
from workers.stack.ports import LOOPBACK, answers, claimable_port
from workers.stack.process import Site


@dataclass(frozen=True, kw_only=True)
class GiteaAccount:
    name: str
    password: str = field(repr=False)
    token: str = field(repr=False)


class Gitea:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.data = private_folder(site.folder / "gitea")
        self._secret = self._lasting_secret()
        self.port = self._lasting_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._options = ["--work-path", str(self.data), "--config", str(self.data / "app.ini")]
        self.process = site.process("gitea", "gitea", [*self._options, "web"])
        self.process.prepare = self._configure
        self.process.ready = lambda: answers(f"{self.url}/api/v1/version")

    def account(self, name: str, *, admin: bool = False) -> GiteaAccount:
        """The account, created if it is new, with a fresh token."""
        password = hmac.new(self._secret.encode(), name.encode(), "sha256").hexdigest()[:20]
        if not answers(f"{self.url}/api/v1/users/{name}"):
            create = ["admin", "user", "create", "--username", name, "--password", password]
            create += ["--email", f"{name}@example.com", "--must-change-password=false"]
            create += ["--admin"] if admin else []
            self._site.process("gitea-admin", "gitea", [*self._options, *create]).run()
        reply = httpx2.post(
            f"{self.url}/api/v1/users/{name}/tokens",
            json={"name": secrets.token_hex(8), "scopes": ["all"]},
            auth=(name, password),
            timeout=60,
            trust_env=False,
        )
        token = reply.raise_for_status().json()["sha1"]
        return GiteaAccount(name=name, password=password, token=token)

    def _configure(self) -> None:
        template = Template(Path(__file__).with_suffix(".ini").read_text())
        draft = self._site.folder / "gitea.ini.new"
        draft.touch(mode=0o600)
        draft.write_text(template.substitute(host=LOOPBACK, port=self.port, secret=self._secret))
        hand_to_servers(draft)
        draft.replace(self.data / "app.ini")

    def _lasting_secret(self) -> str:
        path = self._site.folder / "gitea.secret"
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_hex(32))
        return path.read_text()

    def _lasting_port(self) -> int:
        """Last time's port if it is free, so that links to earlier reviews keep working."""
        path = self._site.folder / "gitea.port"
        try:
            return claimable_port(int(path.read_text()))
        except (OSError, ValueError):
            port = claimable_port()
            path.write_text(str(port))
            return port
