"""Callers of the API, each with a real key.

api().post("/api/v1/reviews", {"repository": repository.name, "diff": diff})
"""

from functools import partialmethod

import pytest
from django.test import Client


class JsonClient(Client):
    """Sends a dict as JSON, and text or bytes as they are."""

    post = partialmethod(Client.post, content_type="application/json")
    patch = partialmethod(Client.patch, content_type="application/json")

    def __init__(self, key=None):
        super().__init__(headers={"Authorization": f"Bearer {key}"} if key else None)
        self.key = key


@pytest.fixture
def repository(db):
    """One with no forge."""
    from agnus.repositories.connect import create_repository

    return create_repository("team/project")[0]


@pytest.fixture
def api(db):
    """`repositories` limits the key; they are rows or names."""
    from agnus.repositories.keys import create_key

    def with_key(role="hook", repositories=()):
        return JsonClient(create_key(role, role, [str(each) for each in repositories]))

    return with_key
