"""The stand-in as a whole: its accounts, repositories, request log and faults."""

import secrets
import threading
from functools import cached_property

from tests.support.github.accounts import Account, App, authenticate
from tests.support.github.faults import Faults
from tests.support.github.repository import Repository
from tests.support.github.server import Handler, Server
from tests.support.github.webhooks import Webhooks


class StandIn:
    """Of any forge. Accounts have `.name` and `.token`. `bot` is `agnus`, a site admin."""

    account_type = Account

    def __init__(self, scratch, *, handler, faults, webhooks, tls=None):
        self.scratch = scratch
        self.lock = threading.RLock()
        self.accounts = {}
        self.repositories = []
        self.organisation_hooks = {}
        self.requests = []  # every API call, as an `Exchange`
        self.faults = faults
        self.webhooks = webhooks
        self.largest_page = 100
        self.bot = self.create_user("agnus", site_admin=True)
        self.maintainer = self.create_user("maintainer")
        self.author = self.create_user("author")
        self.stranger = self.create_user("stranger")
        self._server = Server(self, handler, tls)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def stop(self):
        self.faults.release()
        self._server.stop()

    def create_user(self, name, **traits):
        """`type="Bot"` makes a bot."""
        self.accounts[name] = self.account_type(name=name, **traits)
        return self.accounts[name]

    def recreate(self, repository, files):
        """Deletes it, and makes a public one of the same name."""
        self.repositories.remove(repository)
        return self.create_repository(files, name=repository.name)

    def redeliver(self):
        """Sends the last webhook again, under the same delivery id."""
        return self.webhooks.send(self.webhooks.deliveries[-1])

    def find(self, name, user):
        """The repository that has or had this name, if the user can see it."""
        for repository in self.repositories:
            if name.lower() in repository.names and repository.permission(user) != "none":
                return repository
        return None

    def notice_push(self, source, user):
        with self.lock:
            for repository in self.repositories:
                repository.follow_branches(source, user)
        self.webhooks.flush()

    def _start(self, repository, files):
        clone = repository.clone(self.maintainer)
        clone.git("symbolic-ref", "HEAD", "refs/heads/main")
        clone.commit(files or {"README.md": "# Project\n"}, "Start the project")
        clone.push()
        return repository


class GitHub(StandIn):
    kind = "github"

    def __init__(self, scratch):
        super().__init__(scratch, handler=Handler, faults=Faults(), webhooks=Webhooks())

    @cached_property
    def app(self):
        """Has `.id` and `.private_key`; `.install(owner)` and `.send_webhooks_to(url, secret)`."""
        return App()

    def create_organisation(self):
        """Returns its name. `maintainer` owns it."""
        name = self.create_user(f"team-{secrets.token_hex(4)}", type="Organization").name
        self.organisation_hooks[name] = []
        return name

    def create_repository(self, files=None, *, organisation=None, private=False, name=""):
        """`maintainer` owns it, `author` can write to it, and `main` holds the files."""
        name = name or f"{organisation or self.maintainer.name}/project-{secrets.token_hex(4)}"
        repository = Repository(self, name, private=private)
        repository.add_collaborator(self.maintainer, "admin")
        repository.add_collaborator(self.author)
        return self._start(repository, files)

    def authenticate(self, authorization, schemes=("Bearer", "token")):
        tokens = self._app.tokens if self._app else []
        return authenticate([*self.accounts.values(), *tokens], authorization, schemes)

    def hooks(self, repository):
        hooks = [*repository.hooks, *self.organisation_hooks.get(repository.owner, [])]
        if self._app and self._app.hook and repository.owner in self._app.installations:
            hooks.append(self._app.hook)
        return hooks

    @property
    def _app(self):
        """The App, without generating a key for tests that have no use for one."""
        return vars(self).get("app")
