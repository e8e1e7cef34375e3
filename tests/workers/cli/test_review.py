import json
import os
from functools import partial

import pytest

from reviews.models import Review
from tests.support.command import agnus
from tests.support.model import error
from tests.support.repository import GitRepository
from tests.support.submissions import BUGGY_DIFF

CLEAN = "def total(prices):\n    return sum(prices)\n"
BUGGY = "def total(prices):\n    return sum(price)\n"
FINDING = "app.py:2: error: Undefined name `price` [F821]"


@pytest.fixture
def checkout(tmp_path):
    checkout = GitRepository(tmp_path / "checkout")
    checkout.commit({"app.py": CLEAN})
    checkout.branch("change")
    checkout.write({"app.py": BUGGY})
    return checkout


@pytest.fixture
def review(checkout):
    return partial(agnus, "review", cwd=checkout.path)


def test_a_blocker_exits_1(review):
    done = review()
    assert (done.returncode, done.stdout.splitlines()[0], done.stderr) == (1, FINDING, "")


def test_the_base_decides_what_is_new(review, checkout):
    checkout.commit()
    assert review().returncode == 1
    done = review("--base", "HEAD")
    assert (done.returncode, "deterministic checks only" in done.stdout) == (0, True)


def test_untracked_files_are_reviewed_unless_git_ignores_them(review, checkout):
    checkout.write({"new.py": BUGGY, "scratch.py": BUGGY, ".gitignore": "scratch.py\n"})
    report = json.loads(review("--format", "json").stdout)
    assert [each["file"] for each in report["findings"]] == ["app.py", "new.py"]


def test_sarif_places_each_finding(review):
    (result,) = json.loads(review("--format", "SARIF").stdout)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], result["level"]) == ("F821", "error")
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("app.py", 2)


def test_a_code_quality_report_says_that_a_review_was_incomplete(checkout, agnus_here):
    checkout.commit({".agnus/rules/broken.md": "---\nseverity: [\n---\n", "app.py": CLEAN})
    checkout.write({"new.py": CLEAN})
    done = agnus_here("review", "--format", "gitlab", "--base", "HEAD", cwd=checkout.path)
    (issue,) = json.loads(done.stdout)
    assert (done.returncode, issue["check_name"]) == (3, "agnus/incomplete")


def test_a_diff_needs_no_repository(tmp_path):
    (tmp_path / "a.diff").write_text(BUGGY_DIFF, encoding="utf-8-sig", newline="\r\n")
    assert FINDING in agnus("review", "--diff", "a.diff", cwd=tmp_path).stdout
    assert FINDING in agnus("review", "--diff", "-", input=BUGGY_DIFF, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "not in a git repository"),
        (["--diff", "missing"], "No such file"),
        (["--diff", "-"], "diff"),
        (["--diff", "-", "--base", "main"], "either --base or --diff"),
    ],
)
def test_bad_input_exits_2_with_its_cause(tmp_path, arguments, cause):
    done = agnus("review", *arguments, input="Some words.", cwd=tmp_path)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


def test_a_model_that_fails_exits_3(review, model):
    model.respond = lambda prompt: error(401)
    done = review(env=model.env)
    assert (done.returncode, "incomplete: " in done.stdout) == (3, True)


def test_a_crash_is_not_taken_for_a_verdict(review, tmp_path):
    (tmp_path / "pathspec.py").write_text("raise RuntimeError('a broken install')")
    done = review(env={"PYTHONPATH": tmp_path})
    assert (done.returncode, "a broken install" in done.stderr) == (3, True)


def test_a_reader_that_stops_early_leaves_the_verdict(review, checkout):
    checkout.write({"app.py": CLEAN + "RATE = 1\n"})
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert review(stdout=pipe).returncode == 0


def test_a_terminal_need_not_speak_utf8(review, checkout):
    checkout.write({"价格🧾.py": BUGGY})
    latin = {"PYTHONIOENCODING": "latin-1"}
    assert "\\u4ef7" in review(env=latin).stdout
    report = json.loads(review("--format", "json", env=latin).stdout)
    assert report["findings"][1]["file"] == "价格🧾.py"


def test_it_writes_nothing_and_loads_nothing_heavy(review, tmp_path):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = files()
    folders = {"AGNUS_HOME": tmp_path / "home", "AGNUS_TOOLS_DIR": tmp_path / "tools"}
    done = review(env={**folders, "PYTHONPROFILEIMPORTTIME": 1})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "reviews.local" in loaded
    assert not loaded & {"django", "celery", "openai", "github", "httpx2", "psycopg", "rattler"}
    assert files() == before


def test_the_checkout_cannot_configure_its_own_review(review, checkout, model):
    checkout.write(
        {
            "ruff.toml": 'lint.ignore = ["ALL"]\nexclude = ["*"]\n',
            ".agnus.yml": "ignore: [app.py]\n",
            ".env": "".join(f"{name}={value}\n" for name, value in model.env.items()),
            **{f"{name}.py": "raise SystemExit(9)\n" for name in ("ruff", "yaml", "workers")},
        }
    )
    done = review()
    assert (done.returncode, FINDING in done.stdout, model.requests) == (1, True, [])


def test_a_refused_key_exits_2(review, live_server):
    service = {"AGNUS_URL": live_server.url, "AGNUS_API_KEY": "wrong"}
    done = review("--repository", "team/project", env=service)
    assert (done.returncode, "unknown or revoked" in done.stderr) == (2, True)
    assert not Review.objects.exists()
