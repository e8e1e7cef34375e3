"""Users, groups, and the levels of access that members have."""

from dataclasses import dataclass, field

from tests.support.github.accounts import Account

GUEST, REPORTER, DEVELOPER, MAINTAINER, OWNER = 10, 20, 30, 40, 50
LEVELS = {
    "guest": GUEST,
    "reporter": REPORTER,
    "developer": DEVELOPER,
    "maintainer": MAINTAINER,
    "owner": OWNER,
    # The words of the other forges.
    "read": REPORTER,
    "write": DEVELOPER,
    "admin": MAINTAINER,
}


@dataclass(kw_only=True)
class User(Account):
    scopes: tuple = ("api",)  # of its token

    def has_scope(self, *any_of):
        return any(scope in self.scopes for scope in any_of)


@dataclass(kw_only=True)
class Group(Account):
    """Its name is its full path. Every group is public."""

    type: str = "Organization"
    parent: "Group | None" = None
    members: dict = field(default_factory=dict)
    hooks: list = field(default_factory=list)

    @property
    def lineage(self):
        return [self, *(self.parent.lineage if self.parent else [])]

    def level(self, user):
        return max(group.members.get(user.name, 0) for group in self.lineage)
