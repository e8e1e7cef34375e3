"""A real Gitea, shared by the tests of one pytest process.

repository = gitea.create_repository({"app.py": "x = 1\n"})
clone = repository.clone(gitea.author)
clone.branch("change")
clone.commit({"app.py": "x = y\n"})
clone.push()
number = repository.open_pull(gitea.author, "change")
"""

import os
import re
import secrets
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path

import httpx2
import pytest

from tests.support.servers import temporary_site
from tests.support.waiting import wait_until
from workers.stack.gitea import Gitea
from workers.stack.programs import GITEA


class _QuickGitea(Gitea):
    def _configure(self):
        super()._configure()
        with (self.data / "app.ini").open("a") as settings:
            # On disk, a queue that has been idle is looked at only every two seconds.
            settings.write("\n[queue]\nTYPE = channel\n")


class Forge:
    """Accounts have `.name`, `.password` and `.token`. `bot` is `agnus`, a site admin."""

    kind = "gitea"

    def __init__(self, server, scratch):
        self.url = server.url
        self.scratch = scratch
        self._server = server
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1", timeout=60, trust_env=False)
        self._browsers = {}
        self.bot = server.account("agnus", admin=True)

    @cached_property
    def maintainer(self):
        return self.create_user("maintainer")

    @cached_property
    def author(self):
        return self.create_user("author")

    @cached_property
    def stranger(self):
        return self.create_user("stranger")

    def create_user(self, name):
        return self._server.account(name)

    def request(self, method, path, *, user=None, **options):
        """The raw response from a path under /api/v1, as `user` or else the bot."""
        headers = {"Authorization": f"token {(user or self.bot).token}"}
        return self._http.request(method, path, headers=headers, **options)

    def api(self, method, path, *, user=None, **options):
        """The JSON of a call that has to succeed."""
        reply = self.request(method, path, user=user, **options)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def browser_of(self, user):
        """A client that is signed in to the pages, and the token for their forms."""
        if user.name not in self._browsers:
            web = httpx2.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
            web.post("/user/login", data={"user_name": user.name, "password": user.password})
            token = re.search(r"csrfToken: '([^']*)'", web.get("/").text)[1]
            self._browsers[user.name] = web, token
        return self._browsers[user.name]

    def create_organisation(self):
        """Returns its name. `maintainer` owns it."""
        name = f"team-{secrets.token_hex(4)}"
        self.api("POST", "/orgs", user=self.maintainer, json={"username": name})
        return name

    def create_repository(self, files=None, *, organisation=None, private=False):
        """`maintainer` owns it, `author` can write to it, and `main` holds the files."""
        path = f"/orgs/{organisation}/repos" if organisation else "/user/repos"
        options = {"name": f"project-{secrets.token_hex(4)}", "private": private}
        created = self.api("POST", path, user=self.maintainer, json=options)
        repository = Repository(self, created["full_name"])
        self._lighten(repository)
        repository.add_collaborator(self.author)
        clone = repository.clone(self.maintainer)
        clone.git("symbolic-ref", "HEAD", "refs/heads/main")
        clone.commit(files or {"README.md": "# Project\n"}, "Start the project")
        clone.push()
        wait_until(lambda: not repository.api("GET", "")["empty"], "the first push to register")
        return repository

    def _lighten(self, repository):
        """Each git hook starts Gitea's binary. Only the one that reports a real push is needed."""
        (hooks,) = self._server.data.glob(f"*/*/{repository.name}.git/hooks")
        for name in ("pre-receive", "update"):
            (hooks / name).unlink()
        first, rest = (hooks / "post-receive").read_text().split("\n", 1)
        guard = '[ "$GITEA_INTERNAL_PUSH" = true ] && exit 0'
        (hooks / "post-receive").write_text(f"{first}\n{guard}\n{rest}")


class Repository:
    def __init__(self, forge, name):
        self.forge = forge
        self.name = name  # owner/name
        self.owner = name.split("/")[0]
        self.url = f"{forge.url}/{name}"

    def api(self, method, path, **options):
        return self.forge.api(method, f"/repos/{self.name}{path}", **options)

    def add_collaborator(self, user, permission="write"):
        self.api("PUT", f"/collaborators/{user.name}", json={"permission": permission})

    def clone(self, user):
        return Clone(self, user)

    def fork(self, user):
        return Repository(self.forge, self.api("POST", "/forks", user=user, json={})["full_name"])

    def open_pull(self, user, head, *, base="main", title="A change", body=""):
        """Returns its number. From a fork, `head` is `owner:branch`."""
        options = {"head": head, "base": base, "title": title, "body": body}
        return self.api("POST", "/pulls", user=user, json=options)["number"]

    def pull(self, number):
        return self.api("GET", f"/pulls/{number}")

    def wait_for_head(self, number, sha):
        """Gitea moves a pull request's ref a moment after the push."""
        ref = f"/git/refs/pull/{number}/head"
        wait_until(lambda: self.api("GET", ref)[0]["object"]["sha"] == sha, f"{ref} to move")

    def close_pull(self, number):
        self.api("PATCH", f"/pulls/{number}", user=self.forge.maintainer, json={"state": "closed"})

    def merge_pull(self, number, how="merge"):
        path = f"/repos/{self.name}/pulls/{number}/merge"
        options = {"user": self.forge.maintainer, "json": {"Do": how}}
        # Gitea refuses until it has checked for conflicts.
        wait_until(lambda: self.forge.request("POST", path, **options).is_success, "the merge")

    def comment(self, user, number, body):
        return self.api("POST", f"/issues/{number}/comments", user=user, json={"body": body})

    def reply(self, user, number, comment_id, body):
        """In the thread of an inline comment. The API has no call for it, so this uses the page."""
        above = next(each for each in self.inline_comments(number) if each["id"] == comment_id)
        web, token = self.forge.browser_of(user)
        form = {"_csrf": token, "origin": "timeline", "side": "proposed", "content": body}
        form |= {"path": above["path"], "line": above["position"], "single_review": "true"}
        form |= {"reply": above["pull_request_review_id"]}
        form |= {"latest_commit_id": self.pull(number)["head"]["sha"]}
        web.post(
            f"/{self.name}/pulls/{number}/files/reviews/comments", data=form
        ).raise_for_status()

    def open_issue(self, user, title, body=""):
        """Returns its number."""
        return self.api("POST", "/issues", user=user, json={"title": title, "body": body})["number"]

    def comments(self, number):
        return self.api("GET", f"/issues/{number}/comments")

    def reviews(self, number):
        return self.api("GET", f"/pulls/{number}/reviews")

    def inline_comments(self, number):
        paths = [f"/pulls/{number}/reviews/{each['id']}/comments" for each in self.reviews(number)]
        return [comment for path in paths for comment in self.api("GET", path)]

    def status(self, sha, context="agnus"):
        """The commit's latest status in that context, or None."""
        statuses = self.api("GET", f"/commits/{sha}/status")["statuses"] or []
        return next((each for each in statuses if each["context"] == context), None)


class Clone:
    def __init__(self, repository, user):
        self.path = Path(tempfile.mkdtemp(dir=repository.forge.scratch))
        self._repository, self._user = repository, user
        self._url = repository.url.replace("://", f"://{user.name}:{user.token}@")
        self._transfer("clone", "--template=", self._url, ".")

    def git(self, *arguments):
        name = self._user.name
        identity = ["-c", f"user.name={name}", "-c", f"user.email={name}@example.com"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *identity, "-c", "maintenance.auto=false", *arguments]
        done = subprocess.run(command, cwd=self.path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def branch(self, name):
        self.git("switch", "--create", name)

    def commit(self, files, message="Change files", *, amend=False):
        """Each path maps to text, bytes, or None to delete it. Returns the commit's id."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message, *(["--amend"] if amend else []))
        return self.git("rev-parse", "HEAD")

    def push(self, *, force=False):
        self._transfer("push", *(["--force"] if force else []), "origin", "HEAD")

    def _transfer(self, *arguments):
        self.git(*arguments)


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with temporary_site(GITEA) as site:
        server = _QuickGitea(site)
        with server.process:
            yield Forge(server, tmp_path_factory.mktemp("clones"))
