"""What the deployment files must agree on, with each other and with the code."""

import json
import re
import subprocess
import sys
import tomllib
from urllib.parse import parse_qs

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agnus.forges.github.webhooks import EVENTS
from agnus.jobs import Queue
from agnus.jobs.kinds import JobKind, kinds
from tests.deploy.files import (
    DEPLOY,
    REQUIRED,
    ROOT,
    compose_config,
    compose_services,
    image_instruction,
    kubernetes_objects,
    pods,
)
from workers.stack.programs import POSTGRES_MAJOR

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
MANIFEST = json.loads((DEPLOY / "github" / "manifest.json").read_text())


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return compose_services(tmp_path_factory.mktemp("compose"), dict.fromkeys(REQUIRED, "set"))


@pytest.mark.parametrize("name", REQUIRED)
def test_compose_has_no_default_for_a_secret(tmp_path, name):
    done = compose_config(tmp_path, dict.fromkeys(set(REQUIRED) - {name}, "set"))
    assert (done.returncode, f"variable {name} is missing" in done.stderr) == (1, True)


def test_kubernetes_runs_the_commands_and_probes_that_are_tested_from_compose(services):
    assert set(pods()) == set(services) - {"postgres", "redis"}
    for name, pod in pods().items():
        [container] = pod["containers"]
        assert container["args"] == services[name]["command"]
        for probe in ("startupProbe", "livenessProbe") if name not in ("web", "migrate") else ():
            assert container[probe]["exec"]["command"] == services[name]["healthcheck"]["test"][1:]


def test_every_container_is_this_release_with_no_privileges(services):
    for name, pod in pods().items():
        assert services[name]["read_only"]
        user = "{runAsUser}:{runAsGroup}".format(**pod["securityContext"])
        assert [user] == image_instruction("USER")
        for container in (*pod["containers"], *pod.get("initContainers", [])):
            assert container["image"] == f"agnus:{PROJECT['project']['version']}"
            assert container["securityContext"]["readOnlyRootFilesystem"]


def test_every_queue_has_a_worker_with_time_to_drain():
    for queue in Queue:
        pod = pods()[f"worker-{queue}"]
        assert pod["containers"][0]["args"][-1] == queue
        longest = max(kind.time_limit for kind in kinds().values())
        needed = longest if queue == Queue.ANALYSIS else JobKind.time_limit
        assert pod["terminationGracePeriodSeconds"] > needed


def test_compose_gives_the_same_time(services):
    for name in (f"worker-{queue}" for queue in Queue):
        parts = re.findall(r"(\d+)([hms])", services[name]["stop_grace_period"])
        seconds = sum(int(count) * {"h": 3600, "m": 60, "s": 1}[unit] for count, unit in parts)
        assert seconds == pods()[name]["terminationGracePeriodSeconds"]


def test_a_workers_volume_is_larger_than_its_mirrors():
    [settings] = [each["data"] for each in kubernetes_objects() if each["kind"] == "ConfigMap"]
    for queue in Queue:
        [home] = [each for each in pods()[f"worker-{queue}"]["volumes"] if each["name"] == "home"]
        megabytes = int(home["emptyDir"]["sizeLimit"].removesuffix("Gi")) * 1024
        assert megabytes > 1.25 * int(settings["AGNUS_MIRRORS_MB"])


def test_compose_runs_the_postgres_of_the_embedded_stack(services):
    assert f"-pg{POSTGRES_MAJOR}-" in services["postgres"]["image"]


def test_the_build_gets_every_package():
    admitted = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) < set(admitted)


def test_the_image_pins_every_dependency():
    """If not, run the command at the top of constraints.txt."""
    pins = dict(
        re.findall(r"^(\S+)==(\S+)", (DEPLOY / "constraints.txt").read_text(), re.MULTILINE)
    )
    for each in map(Requirement, PROJECT["project"]["dependencies"]):
        assert pins[canonicalize_name(each.name)] in each.specifier


def test_the_app_subscribes_to_the_events_that_are_read():
    assert sorted(MANIFEST["default_events"]) == sorted(EVENTS)


def test_github_knows_the_apps_permissions():
    description = ROOT.parent / "shared" / "github-openapi.json"
    if not description.exists():
        pytest.skip("GitHub's OpenAPI description is not in ../shared.")
    known = json.loads(description.read_text())["components"]["schemas"]["app-permissions"]
    for name, level in MANIFEST["default_permissions"].items():
        assert level in known["properties"][name]["enum"]


def test_the_registration_form_is_filled_in_from_the_manifest():
    places = ["https://git.example.com/orgs/team/", "https://reviews.example.org/"]
    link = subprocess.check_output([sys.executable, DEPLOY / "github/register.py", *places])
    page, _, query = link.decode().strip().partition("?")
    fields = parse_qs(query)
    assert page == "https://git.example.com/organizations/team/settings/apps/new"
    assert fields["webhook_url"] == ["https://reviews.example.org/api/webhooks/github"]
    assert fields["events[]"] == MANIFEST["default_events"]
    assert (fields["pull_requests"], fields["public"]) == (["write"], ["false"])
