import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from agnus.git.worktree import Worktree
from agnus.models import Job
from reviews.core.report import ReviewReport
from reviews.local import worktree_change
from tests.support.command import agnus
from tests.support.repository import GitRepository
from tests.support.reviewer import remark
from tests.support.submissions import run_jobs
from tests.support.waiting import wait_until
from tests.support.worktree_review import TOKEN
from workers.client.service import split_for_service, with_local_part

CLEAN = {
    ".agnus.yml": "rules:\n  paths: [docs/style.md]\n  enable: [ts-as-any]\n"
    "  disable: [js-debugger]\n",
    ".agnus/rules/log.md": "---\nstatement: Log instead.\nseverity: error\nlanguage: python\n"
    "pattern: print($$$A)\n---\n",
    "docs/style.md": "# Style\n\n- Name things well.\n",
}
OTHER_CASE = {
    ".agnus.yml": "Rules:\n  Paths: [docs/style.md]\n  Enable: [TS-as-any]\n"
    "  DISABLE: [JS-Debugger]\n",
    ".agnus/Rules/Log.MD": "---\nStatement: Log instead.\nSeverity: ERROR\nLanguage: Python\n"
    "Pattern: print($$$A)\n---\n",
    "Docs/STYLE.md": "# STYLE\n\n- Name things well.\n",
}
AS_SAVED = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in OTHER_CASE.items()}
EXPECTED = {("log", "error"), ("name-things-well", "warning"), ("agnus/ts-as-any", "warning")}


@pytest.fixture
def checkout(tmp_path, model, request):
    model.reply([remark("a.py", 1, "A poor name.", rule_id="name-things-well")])
    checkout = GitRepository(tmp_path / "checkout")
    checkout.commit(getattr(request, "param", AS_SAVED))
    checkout.branch("change")
    checkout.commit({"a.py": "a = 1\nprint(a)\n", "b.ts": "debugger;\nlet b = c as any;\n"})
    return checkout


def cited(checkout, *arguments, **options):
    done = agnus("review", "--format", "json", *arguments, cwd=checkout.path, **options)
    assert done.returncode == 1, done.stderr
    return {(each["rule_id"], each["severity"]) for each in json.loads(done.stdout)["findings"]}


@pytest.mark.parametrize("checkout", [CLEAN, AS_SAVED], indirect=True, ids=["clean", "as saved"])
def test_the_vault_applies_with_no_server(checkout, model):
    assert cited(checkout, env=model.env) == EXPECTED


def test_the_vault_applies_to_a_diff(checkout, model):
    diff = checkout.git("diff", "main")
    assert cited(checkout, "--diff", "-", input=diff, env=model.env) == EXPECTED


def test_the_vault_is_sent_to_the_service(checkout, service, repository, api, live_server):
    env = {"AGNUS_URL": live_server.url, "AGNUS_API_KEY": api().key}
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(cited, checkout, "--repository", repository.name, env=env)
        wait_until(lambda: found.done() or Job.objects.exists(), "the submission")
        run_jobs()
        assert found.result() == EXPECTED


def test_an_ignored_file_is_scanned_here_and_not_sent(tmp_path):
    checkout = GitRepository(tmp_path)
    checkout.commit({".agnus.yml": "ignore: [drafts/]"})
    checkout.write({"drafts/a.py": f"opensesame = '{TOKEN}'\n", "b.py": "b = 1\n"})
    worktree = Worktree(tmp_path)
    with worktree_change(worktree, worktree.base("main")) as local:
        body, kept_here = split_for_service(local)
        passed = ReviewReport(id=uuid4(), status="done", verdict="pass", created_at=0)
        report = with_local_part(passed, kept_here)
    assert ("opensesame" in str(body), "b = 1" in body["diff"]) == (False, True)
    assert (report.verdict, report.findings[0].file) == ("fail", "drafts/a.py")


def test_a_rule_that_is_not_merged_yet_is_said_not_to_apply(tmp_path):
    checkout = GitRepository(tmp_path)
    checkout.commit({"a.py": "a = 1\n"})
    checkout.write(CLEAN | {"a.py": "print(1)\n"})
    done = agnus("review", cwd=checkout.path)
    assert (done.returncode, "apply once merged" in done.stdout) == (0, True)
