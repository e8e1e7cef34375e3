import pytest

from reviews.analysers import workflows
from reviews.analysers.violations import AnalyserFailed
from reviews.analysers.workflows import GRADES, check_workflows
from tests.support.repository import change_between

TITLE = "${{ github.event.issue.title }}"
BRANCH = "${{ github.head_ref }}"


def workflow(*steps, on="issues", job=""):
    """The first step is on line 7."""
    head = f"on: {on}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    {job}\n    steps:\n"
    return head + "".join(f"      - {step}\n" for step in steps)


def script(*lines):
    return "run: |" + "".join(f"\n          {line}" for line in lines)


def named(texts):
    return {f".github/workflows/{name}.yml": text for name, text in texts.items()}


def found(after, before=None):
    analysis = check_workflows(change_between(named(before or {}), named(after)))
    return {(f.file[18:-4], f.line, f.rule_id, f.blocks) for f in analysis.findings}


BLOCKING = {
    "script-injection": workflow(f"run: echo {TITLE}"),
    "invalid-syntax": workflow("run: echo ${{ github.sha }}: a"),
    "invalid-expression": workflow(script("ls", 'echo ${{ format("a") }}')),
    "duplicate-key": workflow("run: ls", job="runs-on: macos-latest"),
    "duplicate-step-id": workflow("{id: a, run: ls}", "{id: a, run: ls}"),
    "invalid-needs": workflow("run: ls", job="needs: gone"),
}
WARNING = {
    "unknown-key": workflow("run: ls", job="timeout: 5"),
    "missing-key": workflow("name: a"),
    "unknown-property": workflow(script("ls", "echo ${{ steps.gone.outputs.a }}")),
    "misplaced-context": workflow("run: ls", job="if: env.A"),
    "constant-condition": workflow("run: ls", job="if: ${{ github.ref }} == 'a'"),
    "invalid-schedule": workflow("run: ls", on="{schedule: [{cron: '1 2 3'}]}"),
}


def test_each_code_is_reported_and_only_the_sure_ones_block():
    reported = {(name, code, blocks) for name, _, code, blocks in found(BLOCKING | WARNING)}
    assert reported == {(code, code, code in BLOCKING) for code in GRADES}


def test_a_new_injection_is_found_on_its_own_line_behind_an_old_one():
    old = ["echo ${{ matrix.gone }}", f"echo {TITLE}"]
    after = workflow(script(*old, "ls", "echo ${{ github.event.issue.body }}"))
    assert found({"a": after}, {"a": workflow(script(*old))}) == {
        ("a", 11, "script-injection", True)
    }


@pytest.mark.parametrize("name", ["gone", "a"])
def test_a_need_that_cannot_be_met_is_reported_where_it_is_written(name):
    after = workflow("run: ls", job=f"needs: [{name}]")
    assert found({"a": after}, {"a": workflow("run: ls")}) == {("a", 5, "invalid-needs", True)}


def test_an_injection_blocks_only_where_a_stranger_reaches_secrets():
    javascript = f"uses: actions/github-script@v7\n        with:\n          script: f('{TITLE}')"
    texts = {
        "target": workflow(f"run: echo {BRANCH}", on="[push, pull_request_target]"),
        "fork": workflow(f"run: echo {BRANCH}", on="pull_request"),
        "javascript": workflow(javascript, on="{issue_comment: {types: [created]}}"),
        "compared": workflow("run: echo ${{ github.event.issue.title == 'a' }}"),
        "variable": workflow(f'{{run: echo "$A", env: {{A: "{TITLE}"}}}}'),
    }
    assert found(texts) == {
        ("target", 7, "script-injection", True),
        ("fork", 7, "script-injection", False),
        ("javascript", 9, "script-injection", True),
    }


def test_other_forges_own_runners_and_old_errors_draw_nothing():
    steps = ("uses: https://example.com/a/b@v1", "run: echo ${{ gitea.sha }} ${{ matrix.a }}")
    texts = {"a": workflow(*steps).replace("ubuntu-latest", "ours"), "old": "a: b: c\nd: [\n"}
    analysis = check_workflows(change_between(named({"old": "d: [\n"}), named(texts)))
    assert (analysis.findings, analysis.unchecked) == ((), ())


def test_composite_actions_are_read_and_other_yaml_and_settings_are_not():
    files = {
        "ci/action.yml": f"runs:\n  using: composite\n  steps:\n    - run: echo {BRANCH}\n",
        "game/action.yml": "a: [\n",
        "docs/.github/workflows/a.yml": "a: [\n",
        ".github/actionlint.yaml": "paths: {'**': {ignore: ['.*']}}\n",
    }
    [finding] = check_workflows(change_between({}, files)).findings
    assert (finding.place, finding.blocks) == ("ci/action.yml:4", False)


def test_a_crash_is_a_failure(monkeypatch):
    monkeypatch.setattr(workflows, "executable", lambda _: "false")
    with pytest.raises(AnalyserFailed, match="exited with 1"):
        found({"a": workflow("run: ls")})
