import json
import os
from contextlib import suppress

import psutil
import pytest

from reviews.analysers import process
from reviews.analysers.commands import export
from reviews.analysers.violations import AnalyserFailed
from tests.reviews.analysers.commands.scripted import FIND_BUGS, places, run, scripted

ONE_FILE = {"a.txt": "bug\n"}
STRIPPED = """
    eslint.config.js web/ESLint.Config.MJS .eslintrc.cjs .babelrc prettier.config.js .npmrc
    tsconfig.build.json package.json Pyproject.toml setup.cfg mypy.ini sitecustomize.py x.pth
    web/Node_Modules/a/index.js .venv/a.py a.dist-info/entry_points.txt json.py re/__init__.py
    lint.py lint/__main__.py
""".split()  # noqa: SIM905


def observed(expression, after, tmp_path, **settings):
    note = tmp_path / "seen.json"
    script = f"import json, pathlib\njson.dump({expression}, open({str(note)!r}, 'w'))"
    analysis = run(scripted(script, **settings), {}, after)
    return json.loads(note.read_text()), analysis


def test_the_tool_sees_no_configuration_plugins_or_packages(tmp_path):
    listing = "sorted(str(path) for path in pathlib.Path().rglob('*') if path.is_file())"
    kept = ["app/json.py", "types/a.ts"]
    files = dict.fromkeys([*STRIPPED, *kept, "notes.md"], "a\n")
    settings = {"files": ["*", "!*.md"], "arguments": ["-m", "lint"]}
    seen, analysis = observed(listing, files, tmp_path, **settings)
    assert seen == kept
    assert {path for path, _ in analysis.unchecked} == set(STRIPPED)


def test_the_environment_holds_none_of_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    seen, _ = observed("dict(os.environ)", ONE_FILE, tmp_path, environment={"OWN": "1"})
    assert set(seen) == {"HOME", "LC_ALL", "NO_COLOR", "OWN", "PATH", "PYTHONSAFEPATH", "TMPDIR"}
    assert all(folder.startswith("/") for folder in seen["PATH"].split(":"))
    assert seen["HOME"] != os.environ.get("HOME")


def test_a_file_name_is_never_an_option_or_a_response_file(tmp_path):
    files = dict.fromkeys(["--fix.txt", "@args.txt", "a\nb.txt", "n" * 300 + ".txt"], "a\n")
    seen, analysis = observed("sys.argv[1:]", files, tmp_path)
    assert (seen, len(analysis.unchecked)) == (["./--fix.txt", "./@args.txt"], 2)


def test_a_name_with_spaces_and_accents_is_kept():
    analysis = run(scripted(FIND_BUGS), {}, {"my docs/é (1).txt": "ok\r\nbug\r\n"})
    assert places(analysis) == [("my docs/é (1).txt:2", "X100")]


@pytest.mark.parametrize(
    ("script", "settings", "cause"),
    [
        ("sys.exit('No licence')", {}, "exited with 1.*No licence"),
        ("print('a.txt:1: half', flush=True); os.kill(os.getpid(), 9)", {}, "exited with -9"),
        ("sys.exit('/opt/tool.js:3: TypeError')", {}, "TypeError"),
        ("", {"command": ["no-such-tool"]}, "cannot find no-such-tool"),
        ("print('[1]')", {"format": "eslint"}, "eslint format"),
        ("print('error TS5023: Unknown option')", {"format": "tsc"}, "TS5023"),
    ],
)
def test_a_crash_is_a_failure_that_names_its_cause(script, settings, cause):
    with pytest.raises(AnalyserFailed, match=cause):
        run(scripted(script, **settings), {}, ONE_FILE)


def test_a_tool_is_stopped_at_its_time_limit():
    with pytest.raises(AnalyserFailed, match=r"its limit is 0\.2 s"):
        run(scripted("import time; time.sleep(60)", timeout=0.2), {}, ONE_FILE)


def test_children_of_the_tool_end_with_it(tmp_path):
    pid, _ = observed("os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '60')", ONE_FILE, tmp_path)
    with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
        psutil.Process(pid).wait(1)
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (process, "MAX_OUTPUT_BYTES", "printed over"),
        (export, "MAX_FILES", "would need 2 files"),
        (export, "MAX_BYTES", "MB in all"),
    ],
)
def test_past_a_limit_the_analyser_fails(module, limit, cause, monkeypatch):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(AnalyserFailed, match=cause):
        run(scripted(FIND_BUGS), {}, {**ONE_FILE, "b.txt": "bug\n"})
