"""Each example in deploy/hooks, really run against a live server."""

import json
import shutil
from pathlib import Path

import yaml

from feedback.models import Correction
from tests.support.checkout import Checkout

HOOKS = Path(__file__).parents[2] / "deploy" / "hooks"
# Text that would leave a file behind if a shell read it as code.
FILE, MESSAGE = "my $(touch ran) app.py", '--Use the logger `touch ran` "; touch ran'
BY_AGENT = "Add it\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
ORIGINAL, CORRECTED = "print(a)\n", "log.info(a)\n"


def sent():
    return list(Correction.objects.values_list("file_paths", "original_diff", "corrected_diff"))


def commit_history(checkout):
    """Of its four commits, only the third corrects an agent, and only in one file."""
    for files, message in [
        ({FILE: "a\n", "other.py": "b = 1\n"}, "Start"),
        ({FILE: ORIGINAL}, BY_AGENT),
        ({FILE: CORRECTED, "other.py": "b = 2\n"}, MESSAGE),
        ({FILE: "log.debug(a)\n"}, "Say less"),
    ]:
        checkout.write(files)
        checkout.git("add", "--all")
        identity = ["-c", "user.name=author", "-c", "user.email=author@example.com"]
        done = checkout.run("git", *identity, "commit", "--quiet", f"--message={message}")
        assert (done.returncode, done.stderr) == (0, "")


def test_the_git_hook_sends_a_persons_commit_on_an_agents(checkout):
    (checkout.path / ".git/hooks").mkdir(exist_ok=True)
    shutil.copy(HOOKS / "post-commit", checkout.path / ".git/hooks")
    commit_history(checkout)
    assert sent() == [([FILE], ORIGINAL, CORRECTED)]
    assert Correction.objects.get().context == MESSAGE
    assert not (checkout.path / "ran").exists()


def test_the_workflow_sends_a_persons_commit_on_an_agents(checkout):
    steps = yaml.safe_load((HOOKS / "github-actions.yml").read_text())["jobs"]["correct"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    commit_history(checkout)
    values = {
        "${{ vars.AGNUS_URL }}": checkout.env.pop("AGNUS_URL"),
        "${{ secrets.AGNUS_API_KEY }}": checkout.env.pop("AGNUS_API_KEY"),
        "${{ github.event.pull_request.base.sha }}": checkout.git("rev-parse", "HEAD~3").strip(),
        "${{ github.event.pull_request.number }}": "7",
    }
    env = {name: values.get(value, value) for name, value in steps[-1]["env"].items()}
    env["GITHUB_REPOSITORY"] = "team/project"
    done = checkout.run("bash", "-eo", "pipefail", "-c", steps[-1]["run"], env=env)
    assert done.returncode == 0, done.stderr
    assert sent() == [([FILE], ORIGINAL, CORRECTED)]
    assert Correction.objects.get(pr_number=7).context == MESSAGE
    assert not (checkout.path / "ran").exists()


def test_gitlabs_job_leaves_a_report_and_fails_on_a_blocker(tmp_path):
    job = yaml.safe_load((HOOKS / "gitlab-ci.yml").read_text())["agnus-review"]
    checkout = Checkout(tmp_path / "checkout", {"CI_MERGE_REQUEST_TITLE": MESSAGE})
    base = checkout.commit({"app.py": "a = 1\n"})
    checkout.commit({"app.py": "a = 1\nprint(b)\n"})
    script = "\n".join(job["script"])
    done = checkout.run("bash", "-ec", script, env={"CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
    assert (done.returncode, done.stderr) == (1, "")
    (issue,) = json.loads((checkout.path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert issue.pop("fingerprint")
    assert issue == {
        "description": "Undefined name `b`",
        "check_name": "F821",
        "severity": "critical",
        "location": {"path": "app.py", "lines": {"begin": 2}},
    }
    assert not (checkout.path / "ran").exists()


def fire(checkout, name, **fields):
    """As Claude Code does: the configured command, with the event on its standard input."""
    (entry,) = json.loads((HOOKS / "claude-code-settings.json").read_text())["hooks"][name]
    event = json.dumps({"session_id": "one", "hook_event_name": name, **fields})
    env = {"CLAUDE_PROJECT_DIR": str(checkout.path)}
    done = checkout.run("sh", "-c", entry["hooks"][0]["command"], input=event, env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def agents_turn(checkout, *names):
    script = (HOOKS / "claude-code.py").read_text()
    checkout.commit({".claude/hooks/agnus.py": script, ".gitignore": ".env\n"})
    for name in names:
        checkout.write({name: "A first draft\n"})
        fire(checkout, "PostToolUse", tool_input={"file_path": str(checkout.path / name)})
        checkout.write({name: ORIGINAL})
    fire(checkout, "Stop")


def test_the_agents_hook_sends_what_a_person_changed_between_turns(checkout):
    agents_turn(checkout, FILE, ".env", "untouched.py")
    checkout.write({FILE: CORRECTED, ".env": CORRECTED})
    fire(checkout, "UserPromptSubmit", prompt="Go on")
    assert sent() == [([FILE], ORIGINAL, CORRECTED)]
    assert not (checkout.path / "ran").exists()


def test_the_agents_hook_takes_a_pull_for_no_correction(checkout):
    agents_turn(checkout, FILE)
    checkout.commit()
    checkout.git("checkout", "-b", "upstream")
    checkout.commit({FILE: CORRECTED})
    checkout.git("checkout", "-")
    checkout.git("pull", ".", "upstream")
    fire(checkout, "SessionEnd")
    assert sent() == []


def test_the_agents_hook_takes_another_branch_for_no_correction(checkout):
    agents_turn(checkout, FILE)
    checkout.branch("other")
    checkout.write({FILE: CORRECTED})
    fire(checkout, "SessionEnd")
    assert sent() == []
