from agnus.admin import (
    access,
    audit,
    connections,
    jobs,
    keys,
    organisations,
    repositories,
    site,
    users,
)

__all__ = [
    "access",
    "audit",
    "connections",
    "jobs",
    "keys",
    "organisations",
    "repositories",
    "site",
    "users",
]
