"""The stand-in as a whole: its users, groups, projects and switches."""

import secrets
import time

from tests.support.github.accounts import authenticate
from tests.support.github.exchange import Refusal
from tests.support.github.forge import StandIn
from tests.support.gitlab.accounts import LEVELS, OWNER, Group, User
from tests.support.gitlab.faults import Faults
from tests.support.gitlab.project import Project
from tests.support.gitlab.server import Handler
from tests.support.gitlab.tls import serve_with_new_authority
from tests.support.gitlab.webhooks import Webhooks


class GitLab(StandIn):
    """`bot` is an administrator and a member of nothing. `create_user` also takes `scopes`."""

    kind, account_type = "gitlab", User

    def __init__(self, scratch, *, sub_path="", tls=False, free_tier=False):
        self.sub_path = sub_path and f"/{sub_path.strip('/')}"
        self.ca_file = scratch / "ca.pem" if tls else None
        self.started_at, self.pipelines = time.time(), []
        # The switches, which a test may set at any time.
        # No group hooks, and one reviewer at most. If `unlicensed`, it takes hooks and sends none.
        self.free_tier = free_tier
        self.sends_totals = False  # in the headers of a list
        self.unprepared_reads = 0  # so many reads of a new merge request find no diff
        # GitLab takes the SHAs of an earlier version too, and follows the line from there.
        self.takes_older_positions = False
        # Older servers make a pipeline for an unknown `pipeline_id`, and let a status on the
        # branch displace a merge request's own pipeline as its head.
        self.older_statuses = False
        context = serve_with_new_authority(self.ca_file) if tls else None
        super().__init__(
            scratch, handler=Handler, faults=Faults(), webhooks=Webhooks(), tls=context
        )
        self.url += self.sub_path

    @property
    def users(self):
        return [each for each in self.accounts.values() if not isinstance(each, Group)]

    @property
    def groups(self):
        return [each for each in self.accounts.values() if isinstance(each, Group)]

    def create_organisation(self, parent=None, *, name=""):
        """A group, or a subgroup of `parent`. Returns its full path. `maintainer` owns it."""
        name = name or f"team-{secrets.token_hex(4)}"
        return self._namespace(f"{parent}/{name}" if parent else name).name

    def add_member(self, group, user, permission="write"):
        self.accounts[group].members[user.name] = LEVELS[permission]

    def create_repository(self, files=None, *, organisation=None, private=False, name=""):
        """`maintainer` owns its namespace, `author` is a developer, and `main` holds the files.

        `name` is a full path. The groups in it are made if they are missing.
        """
        name = name or f"{organisation or self.maintainer.name}/project-{secrets.token_hex(4)}"
        self._namespace(name.rpartition("/")[0])
        repository = Project(self, name, private=private)
        repository.add_collaborator(self.author)
        return self._start(repository, files)

    def authenticate(self, authorization, schemes=("Bearer",)):
        try:
            return authenticate(self.users, authorization, schemes)
        except Refusal:
            raise Refusal(401, "401 Unauthorized") from None

    def hooks(self, repository):
        groups = [] if self.free_tier else repository.groups
        return [*repository.hooks, *(hook for group in groups for hook in group.hooks)]

    def open_pulls(self):
        pulls = (pull for each in self.repositories for pull in each.pulls.values())
        return [pull for pull in pulls if pull.state == "open"]

    def notice_push(self, source, user):
        with self.lock:
            source.read_branches(user)
        super().notice_push(source, user)

    def _namespace(self, path):
        if path not in self.accounts:
            above = path.rpartition("/")[0]
            group = Group(name=path, parent=self._namespace(above) if above else None)
            if not above:
                group.members[self.maintainer.name] = OWNER
            self.accounts[path] = group
            self.organisation_hooks[path] = group.hooks
        return self.accounts[path]
