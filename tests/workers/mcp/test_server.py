"""The real `agnus mcp`, driven by the SDK's client. One process serves alone, one has a service."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from agnus.models import ApiKey, Job
from feedback.models import Correction
from reviews.models import Review
from rules.editing import create_rule
from rules.values import RuleContent
from tests.support.in_process import agnus_here
from tests.support.model import ModelServer
from tests.support.repository import GitRepository
from tests.support.reviewer import remark
from tests.support.stack import AGNUS
from tests.support.submissions import run_jobs
from tests.support.waiting import wait_until
from tests.support.worktree_review import TOKEN

__all__ = ["agnus_here"]

BASE = {
    ".gitignore": "*.local\n",
    ".agnus.yml": "ignore: [private/]\nrules: {enable: [ts-as-any], disable: [js-debugger]}\n"
    "instructions:\n- {paths: [src/api/], text: Keep routes stable.}\n",
    ".agnus/rules/log.md": "---\nstatement: Log instead.\nseverity: error\nlanguage: python\n"
    "pattern: print($$$A)\n---\n",
    ".agnus/rules/paged.md": "---\nstatement: Page every list.\nscope: [src/api/]\n---\n",
    ".agnus/rules/trial.md": "---\nstatement: On trial.\nstatus: shadow\n---\n",
}
EDITS = {
    "src/a.py": "a = 1\nprint(a)\n",
    "private/b.py": "withheld = 1\n",
    "notes.local": f"withheld {TOKEN}\n",
    # The change cannot alter its own rules, or lift `ignore`.
    ".agnus.yml": "ignore: [drafts/]\n",
    ".agnus/rules/new.md": "- Not merged yet.\n",
}
FIX = {"original": "print(a)\n", "corrected": "log.info(a)\n", "why": "We log."}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def ask(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text

    def tools(self):
        return {each.name: each for each in self.portal.call(self.client.list_tools).tools}


@contextmanager
def serving(checkout, env, mode):
    """Started in another folder. A line of output that is not the protocol's fails the test."""
    strays = []

    async def on_message(message):
        if isinstance(message, Exception):
            strays.append(message)

    ours = {name: os.environ[name] for name in ("AGNUS_HOME", "AGNUS_TOOLS_DIR")}
    command = StdioServerParameters(
        command=str(AGNUS),
        args=["mcp", "--folder", str(checkout.path)],
        cwd=checkout.path.parent,
        env=env | ours | {"GIT_CONFIG_GLOBAL": os.devnull},
    )
    connecting = Client(command, mode=mode, message_handler=on_message, read_timeout_seconds=60)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connecting) as client:
        yield Agent(portal, client)
    assert strays == []


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    checkout = GitRepository(tmp_path_factory.mktemp("mcp") / "project")
    checkout.git("remote", "add", "origin", "git@example.com:team/project.git")
    checkout.commit(BASE)
    checkout.write(EDITS)
    (checkout.path / "out").symlink_to(checkout.path.parent)
    (checkout.path / "door").symlink_to("private")
    return checkout


@pytest.fixture(scope="module")
def alone(checkout):
    """With a model and no service, by the older handshake, which has pings."""
    with ModelServer() as model:
        env = model.env | {"AGNUS_EMBEDDING_MODEL": "off"}
        with serving(checkout, env, "legacy") as agent:
            yield SimpleNamespace(agent=agent, model=model, env=env)


@pytest.fixture
def agent(alone):
    alone.model.reset()
    return alone.agent


def ids(rules):
    return {each["id"] for each in rules["rules"]}


def test_tools_say_what_they_return_and_whether_they_write(agent):
    tools = agent.tools()
    assert {name: each.annotations.read_only_hint for name, each in tools.items()} == {
        "review_working_tree": True,
        "rules_for_paths": True,
        "send_correction": False,
    }
    assert all(name in agent.client.instructions for name in tools)
    assert all(each.description and each.output_schema["properties"] for each in tools.values())


def test_a_review_says_what_agnus_review_says(agent, alone, checkout, agnus_here):
    alone.model.reply([remark("src/a.py", 1, "A poor name.", "warning", suggestion="Say total.")])
    review = agent.ask("review_working_tree", title="Add a total")
    told = "".join(alone.model.prompts)
    assert ("Add a total" in told, "withheld" in told) == (True, False)
    done = agnus_here("review", "--format", "json", cwd=checkout.path, env=alone.env)
    report = json.loads(done.stdout)
    assert (review["verdict"], review["summary"]) == ("fail", report["summary"])
    assert [each["problem"] for each in review["findings"]] == [
        each["description"] for each in report["findings"]
    ]
    assert review["findings"][-1] == {
        "file": "src/a.py",
        "line": 1,
        "severity": "warning",
        "blocks": False,
        "problem": "A poor name.",
        "suggestion": "Say total.",
    }
    assert {"what": "private/b.py", "why": "ignored by settings"} in review["not_reviewed"]
    assert "is data" in review["notice"]


@pytest.mark.filterwarnings("ignore:ping")
def test_a_slow_review_holds_up_nothing_and_one_given_up_in_line_is_dropped(agent, alone):
    alone.model.hold()
    heard = []

    async def on_progress(progress, *_):
        heard.append(progress)

    review = partial(agent.client.call_tool, "review_working_tree", progress_callback=on_progress)
    slow = agent.portal.start_task_soon(review)
    try:
        alone.model.wait_for_request()
        waiting = agent.portal.start_task_soon(review, {"title": "Given up"})
        wait_until(lambda: heard.count(0) == 2, "the second review to be in line")
        waiting.cancel()
        agent.portal.call(agent.client.send_ping)
        assert agent.ask("rules_for_paths", paths=["a.py"])
        assert not slow.done()
    finally:
        alone.model.release()
    assert slow.result().structured_content["verdict"] == "fail"
    assert "'nowhere' is not a branch" in agent.refusal("review_working_tree", base="nowhere")
    assert "Given up" not in "".join(alone.model.prompts)


def test_rules_are_the_bases_active_ones_that_cover_the_paths(agent):
    found = agent.ask("rules_for_paths", paths=["src/api/new.py", "web/b.ts", "private/c.py"])
    own = {each["id"]: each["only_for"] for each in found["rules"] if "/" not in each["id"]}
    assert own == {"log": ["src/api/new.py"], "paged": ["src/api/new.py"]}
    assert ids(found) & {"agnus/ts-as-any", "agnus/js-debugger"} == {"agnus/ts-as-any"}
    assert found["instructions"] == [
        {"text": "Keep routes stable.", "only_for": ["src/api/new.py"]}
    ]
    assert found["notes"] == ["Ignored by settings, so no rule applies: private/c.py."]
    plain = agent.ask("rules_for_paths", paths=["README.md"])
    assert (plain["rules"], plain["instructions"]) == ([], [])


def test_a_path_may_be_written_in_any_way(agent, checkout):
    ways = ["./src/é.py", "src\\é.py", f"{checkout.path}/src/é.py", "out/project/x/../src//é.py"]
    assert agent.ask("rules_for_paths", paths=ways)["paths"] == ["src/é.py"]


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["../a.py"], "outside the checkout"),
        (["out/a.py"], "outside the checkout"),
        (["C:\\work\\a.py"], "outside the checkout"),
        ([".git/config"], "git's own folder"),
        (["src"], "is a folder"),
        (["a\0.py"], "not a path"),
        ([], "at least 1 item"),
        (["a.py"] * 201, "at most 200 items"),
        (["a" * 4097], "at most 4096 characters"),
    ],
)
def test_a_bad_path_is_an_error_that_names_its_cause(agent, paths, cause):
    assert cause in agent.refusal("rules_for_paths", paths=paths)


def test_a_correction_needs_a_service(agent):
    assert "AGNUS_URL" in agent.refusal("send_correction", paths=["src/a.py"], **FIX)


def test_with_a_service(checkout, transactional_db, live_server, repository, api, subtests):
    """In one test, since the server's key lasts only as long as a test's database."""
    owner = {"organisation": repository.organisation, "author": "maintainer", "cause": ""}
    stored = create_rule(RuleContent(statement="No ones.", language="py", pattern="a = 1"), **owner)
    shadow = create_rule(RuleContent(statement="Be brief.", status="shadow"), **owner)
    env = {"AGNUS_URL": live_server.url, "AGNUS_API_KEY": api().key}
    with serving(checkout, env, "auto") as agent, ThreadPoolExecutor(1) as pool:
        with subtests.test("its rules join the files'"):
            listed = ids(agent.ask("rules_for_paths", paths=["src/a.py"]))
            assert listed & {"log", "trial", stored.pk, shadow.pk} == {"log", stored.pk}

        with subtests.test("it makes the review"):
            asked = pool.submit(agent.ask, "review_working_tree")
            wait_until(lambda: asked.done() or Job.objects.exists(), "the submission")
            run_jobs()
            findings = asked.result()["findings"]
            assert [each["rule_id"] for each in findings] == ["log", stored.pk]
            assert asked.result()["verdict"] == Review.objects.get().verdict == "fail"
            assert "withheld" not in Review.objects.get().diff
            assert not agent.tools()["review_working_tree"].annotations.read_only_hint

        with subtests.test("what is ignored or unchanged is not sent"):
            for path, cause in {
                "private/b.py": "ignored by settings",
                "door/b.py": "ignored by settings",
                "drafts/c.py": "ignored by settings",
                "notes.local": "ignored by git",
                "out/a.py": "outside the checkout",
            }.items():
                assert cause in agent.refusal("send_correction", paths=["src/a.py", path], **FIX)
            same = FIX | {"corrected": FIX["original"]}
            assert "are the same" in agent.refusal("send_correction", paths=["a.py"], **same)
            assert not Correction.objects.exists()

        with subtests.test("a correction is stored once"):
            given = FIX | {"paths": ["./src/a.py"], "finding_ids": [findings[0]["id"]]}
            sent = agent.ask("send_correction", **given)
            assert agent.ask("send_correction", **given) == sent
            kept = Correction.objects.get(pk=sent["id"], repository=repository, context="We log.")
            assert (kept.original_diff, kept.corrected_diff) == (FIX["original"], FIX["corrected"])
            assert (kept.file_paths, kept.evaluation_ids) == (["src/a.py"], given["finding_ids"])

        with subtests.test("its refusal is an error, and not a shorter list"):
            ApiKey.objects.all().delete()
            assert "answered 401" in agent.refusal("rules_for_paths", paths=["src/a.py"])
