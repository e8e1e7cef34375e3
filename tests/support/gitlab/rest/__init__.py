"""The operations of GitLab's API that a reviewer uses. Importing a module adds its routes."""

from tests.support.gitlab.rest import hooks, merge_requests, notes, projects, statuses
from tests.support.gitlab.routing import dispatch

__all__ = ["dispatch", "hooks", "merge_requests", "notes", "projects", "statuses"]
