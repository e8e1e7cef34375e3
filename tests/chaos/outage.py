"""The model is away for minutes, in real time, while GitHub's GraphQL API answers with errors.

Every review must end with its true verdict and nobody's help. And on a real Gitea whose main
branch requires the status, a hotfix must merge while the outage lasts.
"""

import tempfile
import time
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from tests.support.gitea import Forge
from tests.support.github import GitHub
from tests.support.model import DISCONNECT, ModelServer, error, review
from tests.support.pull import BUGGY, FIXED, PROJECT, Pull, finding
from tests.support.servers import temporary_site
from tests.support.stack import Stack
from tests.support.waiting import wait_until
from workers.stack.gitea import Gitea
from workers.stack.programs import GITEA

PULLS_OF_A_KIND = 8
RECOVERY_SECONDS = 900
AWAY = [error(503), error(529, "Overloaded"), error(429), DISCONNECT]


def _answer(prompt):
    return review([finding()]) if "+line_2 = line_1 / 0" in prompt else review(fixed=["B1"])


def run_outage(seconds):
    """Returns what went wrong."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = Gitea(stack.enter_context(temporary_site(GITEA)))
        stack.enter_context(server.process)
        model = stack.enter_context(ModelServer())
        github = GitHub(scratch)
        stack.callback(github.stop)
        agnus = stack.enter_context(Stack(env=model.env))
        protected = _connected(agnus, Forge(server, scratch), "gitea")
        hosted = _connected(agnus, github, "github")
        rule = {
            "rule_name": "main",
            "enable_status_check": True,
            "status_check_contexts": ["agnus"],
        }
        protected.api("POST", "/branch_protections", json=rule)

        model.respond = _answer
        mended = [Pull(hosted, BUGGY) for _ in range(PULLS_OF_A_KIND)]
        wait_until(lambda: {each.state() for each in mended} == {"failure"}, "the first verdicts")

        faults, began = cycle(AWAY), time.monotonic()
        model.respond = lambda _: next(faults)
        github.faults.graphql_errors(times=2 * PULLS_OF_A_KIND)
        expected = {pull: "success" for pull in mended if pull.push(FIXED)}
        for repository in (protected, hosted):
            for files, state in ((BUGGY, "failure"), (FIXED, "success")) * (PULLS_OF_A_KIND // 2):
                expected[Pull(repository, files)] = state
        harms = _merge_a_hotfix(protected)
        time.sleep(max(began + seconds - time.monotonic(), 0))
        harms += [
            f"#{p.number} is {p.state()} in the outage" for p in expected if p.state() != "pending"
        ]
        print(f"The outage is over, after {len(model.requests)} requests.", flush=True)

        model.respond, back = _answer, time.monotonic()

        def untrue():
            wrong = [
                f"#{p.number} is {p.state()}" for p, true in expected.items() if p.state() != true
            ]
            return wrong + ["a thread is open"] * (len(mended) - len(hosted.resolved))

        while untrue() and time.monotonic() < back + RECOVERY_SECONDS:
            time.sleep(2)
        print(f"{len(expected)} reviews had their verdicts {time.monotonic() - back:.0f} s later.")
        doubled = (p for p in expected if len(p.inline) > 1 or len(p.summaries) != 1)
        return harms + untrue() + [f"#{pull.number} has a comment twice" for pull in doubled]


def _connected(agnus, forge, kind):
    repository, token = forge.create_repository(PROJECT), {"AGNUS_FORGE_TOKEN": forge.bot.token}
    agnus.run("connect", repository.url, "--forge", kind, env=token).check_returncode()
    return repository


def _merge_a_hotfix(repository):
    forge, hotfix = repository.forge, Pull(repository, {"hotfix.py": "limit = 10\n"})

    def merges():
        path = f"/repos/{repository.name}/pulls/{hotfix.number}/merge"
        return forge.request("POST", path, user=forge.author, json={"Do": "merge"}).is_success

    def description():
        return (repository.status(hotfix.sha) or {}).get("description", "")

    wait_until(lambda: "Waiting for the model" in description(), "the hotfix to wait")
    if merges():
        return ["the hotfix merged with no override"]
    began = time.monotonic()
    hotfix.comment(forge.maintainer, "/agnus override Checkout is down")
    wait_until(merges, "the hotfix to merge")
    print(f"The hotfix merged {time.monotonic() - began:.1f} s after: {description()}", flush=True)
    return []
