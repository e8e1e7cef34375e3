"""`test_up.py` runs the demo as a whole."""

import re

import httpx2
import pytest

from agnus.errors import BadInput
from tests.support.gitea import Repository
from tests.support.servers import temporary_site
from workers.stack.demo.sample import SampleProject
from workers.stack.gitea import Gitea
from workers.stack.programs import GITEA
from workers.stack.service import run_service


def get(url, **options):
    return httpx2.get(url, timeout=60, trust_env=False, **options).raise_for_status()


def test_gitea_keeps_its_port_while_that_is_free():
    with temporary_site(GITEA) as site:
        assert Gitea(site).url == Gitea(site).url


def test_demo_refuses_a_base_url_that_its_webhooks_could_not_reach(monkeypatch):
    monkeypatch.setenv("AGNUS_BASE_URL", "https://agnus.example.com")
    with pytest.raises(BadInput, match="Unset AGNUS_BASE_URL"):
        run_service(port=8000, demo=True)


def test_sample_change_keeps_its_mistakes_after_one_was_merged(gitea):
    project = SampleProject(gitea.url, gitea.maintainer)
    project.publish()
    first = project.open_pull(gitea.author)
    assert not project.is_reviewed(first)
    Repository(gitea, "maintainer/invoicing").merge_pull(1)

    project.publish()
    diff = get(f"{project.open_pull(gitea.author).url}.diff").text
    assert re.search(r"^\+.* week_late ", diff, re.MULTILINE)
    assert re.search(r'^\+.*"AKIA[A-Z0-9]{16}"', diff, re.MULTILINE)
