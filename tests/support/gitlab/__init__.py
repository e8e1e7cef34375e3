"""A strict stand-in for GitLab, driven like the `github` fixture and read with the same keys.

team = gitlab.create_organisation()
gitlab.add_member(team, gitlab.stranger, "developer")
repository = gitlab.create_repository(organisation=gitlab.create_organisation(team))
number = Pull(repository).number
pipeline = repository.start_pipeline(number, "detached")
repository.finish_pipeline(pipeline)
assert repository.may_merge(number)

`GitLab` lists the switches. Webhooks are sent before the call that causes them returns.
"""

from contextlib import ExitStack

import pytest

from tests.support.gitlab.forge import GitLab


@pytest.fixture
def start_gitlab(tmp_path_factory):
    """Starts one with `sub_path="/gitlab"`, `tls=True` or `free_tier=True`."""
    with ExitStack() as running:

        def start(**options):
            forge = GitLab(tmp_path_factory.mktemp("gitlab"), **options)
            running.callback(forge.stop)
            return forge

        yield start


@pytest.fixture
def gitlab(start_gitlab):
    return start_gitlab()
