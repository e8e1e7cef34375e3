import pytest

from workers.runtime.memory import settle

pytest_plugins = [
    "tests.support.accounts",
    "tests.support.browser",
    "tests.support.servers",
    "tests.support.flushing",
    "tests.support.gitea",
    "tests.support.github",
    "tests.support.gitlab",
    "tests.support.in_process",
    "tests.support.learning",
    "tests.support.model",
    "tests.support.service",
]

SLOWEST = ("tests/chaos/", "tests/deploy/", "tests/e2e/", "tests/workers/", "tests/upgrades/")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Each file's tests stay in one process, so that a stack which they share starts once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.module.__name__))
    yield
    # The slowest first, or the run would end with one process at work.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST))


def pytest_collection_finish():
    settle()
