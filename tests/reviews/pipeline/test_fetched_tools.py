import shutil

from agnus.environment import tools_folder
from reviews.analysers.programs import TOOLS
from tests.support.command import agnus
from tests.support.repository import change_between

BROKEN = {"a.sh": "#!/bin/sh\n$a=b\n"}


def review(reviewer, files):
    return reviewer.review_change(change_between({}, files), with_model=False)


def test_a_tool_that_cannot_be_fetched_leaves_incomplete_only_what_needs_it(
    reviewer, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AGNUS_TOOLS_DIR", str(tmp_path / "file" / "tools"))
    assert review(reviewer, {"a.py": "a = 1\n"}).verdict == "pass"
    result = review(reviewer, BROKEN)
    [error] = [run.error for run in result.receipt.analysers if run.error]
    assert result.verdict == "incomplete"
    assert "agnus fetch-tools" in error
    assert "Not a directory" in error


def test_fetched_tools_work_in_a_copy_of_their_folder(reviewer, tmp_path, monkeypatch):
    assert agnus("fetch-tools").returncode == 0
    name = TOOLS["shellcheck"].name
    shutil.copytree(tools_folder() / name, tmp_path / "copy" / name, symlinks=True)
    monkeypatch.setenv("AGNUS_TOOLS_DIR", str(tmp_path / "copy"))
    assert review(reviewer, BROKEN).verdict == "fail"
    assert [path.name for path in (tmp_path / "copy").iterdir()] == [name]


def test_a_relative_folder_is_refused_since_it_could_lie_in_the_checkout(reviewer, monkeypatch):
    monkeypatch.setenv("AGNUS_TOOLS_DIR", "tools")
    runs = review(reviewer, BROKEN).receipt.analysers
    assert any("must be an absolute path" in (run.error or "") for run in runs)


def test_an_operators_analyser_named_shell_takes_the_place_of_ours(reviewer):
    reviewer.config = {"analysers": [{"name": "shell", "command": ["true"], "files": ["*.sh"]}]}
    assert review(reviewer, BROKEN).verdict == "pass"
