"""`agnus fix`, driving real coder processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from shlex import quote

import psutil
import pytest

from tests.support.command import agnus
from tests.support.in_process import agnus_here
from tests.support.model import review
from tests.support.repository import GitRepository
from tests.support.reviewer import remark
from tests.support.stack import AGNUS

__all__ = ["agnus_here"]

BROKEN = 'def is_paid(state):\n    return state is "paid"\n'
FIXED = BROKEN.replace(" is ", " == ")
UNDEFINED = FIXED + "LIMIT = missing\n"
RUFF = quote(str(Path(sys.executable).with_name("ruff")))
RULE = "---\nseverity: error\nlanguage: python\npattern: print($$$)\n---\n# Log, do not print\n"


@pytest.fixture
def repository(tmp_path):
    repository = GitRepository(tmp_path / "shop")
    repository.commit({"README.md": "Shop\n", ".agnus/rules/no-print.md": RULE})
    repository.write({"a.py": BROKEN})
    return repository


@pytest.fixture
def fix(repository, agnus_here):
    def run(coder, *options, env=None):
        arguments = ["fix", "--coder", coder, "--format", "json", *options]
        done = agnus_here(*arguments, cwd=repository.path, env=env)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == {"passed": 0, "escalated": 1}[report["outcome"]]
        return report

    return run


def writes(*versions):
    """A coder that writes the next version of a.py each time it runs."""
    cases = "".join(f"{n}) printf %s {quote(text)};; " for n, text in enumerate(versions, 1))
    return f"echo >> ../runs; case $(($(wc -l < ../runs))) in {cases}esac > a.py"


def rules(findings):
    return [finding["rule_id"] for finding in findings]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ruff_as_the_coder_passes_in_round_2_though_it_exits_with_1(repository):
    repository.write({"b.py": "from os import *\n"})  # ruff objects and cannot fix; Agnus does not
    coder = f"{RUFF} check --isolated --select F --fix"
    done = agnus("fix", "--coder", coder, cwd=repository.path / ".agnus")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "passed in round 2.")
    for progress in ("Round 1: fail", "F403", "exited with status 1", "Round 2: pass"):
        assert progress in done.stderr
    assert (repository.path / "a.py").read_text() == FIXED


def test_a_coder_that_follows_one_instruction_a_round_and_commits(repository, fix):
    repository.write({"b.py": BROKEN, "c.py": BROKEN})
    first = "$(sed -n 's/^1. error at \"\\(.*\\):.*/\\1/p')"
    commit = "git add . && git -c user.name=author -c user.email=a@example.com commit -m Fix"
    report = fix(f"printf %s {quote(FIXED)} > {first} && {commit}")
    assert (report["outcome"], report["rounds"]) == ("passed", 4)
    assert [len(each["resolved"]) for each in report["history"]] == [0, 1, 1, 1]


def test_a_coder_that_never_fixes_escalates_at_the_limit(fix):
    report = fix("echo '# tried' >> a.py", "--max-rounds", "2")
    assert (report["rounds"], rules(report["open"])) == (3, ["F632"])
    assert "limit of 2" in report["reason"]


def test_a_coder_that_flips_back_and_forth_is_stopped_early(fix):
    report = fix(writes(UNDEFINED, BROKEN), "--max-rounds", "9")
    assert (report["rounds"], report["open"][0]["standing"]) == (3, "returned")
    assert "undid" in report["reason"]


def test_a_bug_that_a_fix_adds_is_caught_and_fixed(fix):
    report = fix(writes(UNDEFINED, FIXED))
    assert (report["outcome"], rules(report["resolved"])) == ("passed", ["F632", "F821"])
    assert report["history"][1]["new"] == [report["resolved"][1]["fingerprint"]]


def test_noqa_is_reported_as_silenced(repository, fix):
    report = fix(f"cat > ../told; {RUFF} check --isolated --select F --add-noqa")
    assert (rules(report["open"]), rules(report["silenced"])) == (["F632"], ["F632"])
    assert report["resolved"] == []
    assert "Remove that comment" in (repository.path.parent / "told").read_text()


def test_a_finding_that_the_model_forgets_holds_the_loop(repository, fix, model):
    repository.write({"a.py": FIXED})
    model.script(review([remark("a.py", 2, "Refunded invoices count as unpaid.")]))
    report = fix("echo 'LIMIT = 1' >> a.py", "--max-rounds", "1", env=model.env)
    assert len(model.requests) == 2
    assert [(each["line"], each["standing"]) for each in report["open"]] == [(2, "open")]


def test_a_vault_rule_is_caught_fixed_and_passes(repository, fix):
    repository.write({"a.py": FIXED + "print(1)\n"})
    report = fix(f"grep 'Log, do not print' && {writes(FIXED)}")
    assert (report["outcome"], rules(report["resolved"])) == ("passed", ["no-print"])


def test_uncommitted_work_survives_a_destructive_coder(repository, fix):
    repository.write({"README.md": "Shop, edited\n"})
    report = fix("git reset --hard && git clean -fd && git gc --prune=now")
    assert "thrown away" in report["reason"]
    repository.git("restore", "-s", report["saved"], ":/")
    assert (repository.path / "a.py").read_text() == BROKEN
    assert (repository.path / "README.md").read_text() == "Shop, edited\n"


@pytest.mark.parametrize(
    ("coder", "reason"),
    [
        ('test -z "$AGNUS_FORGE_TOKEN$AGNUS_API_KEY"', "finished and changed nothing"),
        ("exit 7", "exit status 7"),
        ("./no-such-coder", "not found"),
    ],
)
def test_a_coder_that_does_nothing_is_reported_and_git_is_as_it_was(repository, fix, coder, reason):
    before = repository.git("status", "--porcelain=v2", "--branch", "--show-stash")
    report = fix(coder, env={"AGNUS_FORGE_TOKEN": "x", "AGNUS_API_KEY": "x"})
    assert reason in report["reason"]
    assert repository.git("status", "--porcelain=v2", "--branch", "--show-stash") == before


def test_a_hung_coder_is_ended_with_its_children(repository, fix):
    report = fix("sleep 60 & echo $! > ../child; wait", "--timeout", "1")
    assert "timed out after 1 s" in report["reason"]
    assert has_ended(int((repository.path.parent / "child").read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_coder_with_its_children(repository, number):
    command = [AGNUS, "fix", "--coder", "sleep 60 & echo child $!; wait"]
    # A test run in the background would hand down an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, cwd=repository.path, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    child = next(int(line.split()[1]) for line in process.stderr if line.startswith("child"))
    os.kill(process.pid, number)
    process.communicate(timeout=30)  # the child holds this pipe open while it lives
    assert process.returncode == 128 + number
    assert has_ended(child)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--coder", " "], "empty"), (["--coder", "true", "--base", "nowhere"], "nowhere")],
)
def test_bad_input_exits_with_2(repository, agnus_here, options, cause):
    done = agnus_here("fix", *options, cwd=repository.path)
    assert done.returncode == 2
    assert cause in done.stderr
