from functools import partial

import pytest

from agnus.errors import BadInput
from agnus.git.worktree import Worktree
from feedback.models import Correction
from tests.support.checkout import checkout
from tests.support.in_process import agnus_here
from tests.support.pull import app
from tests.support.repository import GitRepository
from workers.client import corrections

__all__ = ["agnus_here", "checkout"]


@pytest.fixture
def correct(checkout, agnus_here):
    return partial(agnus_here, "correct", cwd=checkout.path, env=checkout.env)


def test_two_files_make_one_correction(checkout, correct):
    checkout.write({"old.py": "\ufeffprint(a)\r\n", "src/new.py": "log.info(a)\n"})
    done = correct("old.py", "src/new.py", "--pr=7", "--context=No print")
    stored = Correction.objects.get(pr_number=7, context="No print", file_paths=["src/new.py"])
    assert (done.returncode, done.stdout) == (0, f"{stored.pk}\n")
    assert (stored.original_diff, stored.corrected_diff) == ("print(a)\n", "log.info(a)\n")
    assert stored.repository.name == "team/project"


def test_two_refs_make_one_for_each_changed_text_file(checkout, correct):
    names = ["a.py", "b c.py", "private/d.py"]
    checkout.commit(dict.fromkeys(names, app()) | {".agnus.yml": "ignore: [private/]"})
    checkout.commit(dict.fromkeys(names, app(line_20="0")) | {"new.py": "x\n", "a.png": b"\0"})
    done = correct("HEAD^", "HEAD")
    stored = [Correction.objects.get(pk=each) for each in done.stdout.split()]
    assert [each.file_paths for each in stored] == [["a.py"], ["b c.py"]]
    assert stored[0].original_diff.splitlines() == app().splitlines()[16:23]
    assert stored[0].corrected_diff.splitlines()[3] == "line_20 = 0"
    assert "Left out 'private/d.py': ignored by settings." in done.stderr


def test_the_services_refusal_exits_2(checkout, correct):
    checkout.write({"old.py": "a = 1\n", "new.py": "a = 2\n"})
    done = correct("old.py", "new.py", "--repository=team/other")
    assert done.returncode == 2
    assert "team/other" in done.stderr


@pytest.fixture
def between(tmp_path, monkeypatch):
    folder = GitRepository(tmp_path)
    folder.commit({"a.py": "a = 1\n", "src/b.py": "b = 1\n", ".agnus.yml": "ignore: [private/]"})
    folder.commit({"a.py": "a = 2\n", "src/b.py": "b = 2\n"})
    folder.write({"a.png": b"\0", "empty": "", "long": "x" * 200_001})
    monkeypatch.chdir(tmp_path)
    return lambda old, new, *paths: corrections.corrections_between(
        old, new, paths, Worktree(tmp_path), print
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.py", "missing.py"], "'missing.py' is neither a file nor a git ref"),
        (["a.py", "HEAD"], "not one of each"),
        (["a.py", "src"], "Cannot read src"),
        (["a.py", "a.png"], "not UTF-8 text"),
        (["empty", "a.py"], "is empty"),
        (["a.py", "long"], "limit of 200,000"),
        (["HEAD", "main"], "do not differ"),
        (["HEAD^", "HEAD", "docs"], "do not differ in those paths"),
    ],
)
def test_bad_input_names_its_cause(between, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        between(*arguments)


def test_too_many_files_are_refused_and_a_path_chooses_among_them(between, monkeypatch):
    monkeypatch.setattr(corrections, "MAX_FILES", 1)
    with pytest.raises(BadInput, match="--path"):
        between("HEAD^", "HEAD")
    assert [each.paths for each in between("HEAD^", "HEAD", "./src/")] == [["src/b.py"]]


def test_an_ignored_file_is_not_sent(between):
    assert between("a.py", "src/b.py", "private/b.py") == []
