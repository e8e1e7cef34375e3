"""`agnus review` takes the working tree as git sees it."""

import os

import pytest

from agnus.errors import BadInput
from tests.support.command import agnus
from tests.support.worktree_review import Project, project

__all__ = ["project"]

BROKEN = "print(missing)\n"
ROT13 = "tr a-z n-za-m"


def test_a_file_behind_an_encrypting_filter_is_never_read_as_plain_text(project, model):
    project.git("config", "filter.crypt.clean", ROT13)
    project.commit({".gitattributes": "*.conf filter=crypt", "a.conf": "one\n", "b.conf": "two\n"})
    os.utime(project.path / "a.conf", (1, 1))
    report = project.review({"b.conf": "opensesame\n"}, with_model=True)
    assert (report.receipt.files_covered, "opensesame" in model.prompts[0]) == (("b.conf",), False)


def test_so_is_one_that_the_change_itself_puts_behind_it(project, model):
    project.commit()
    for step in ("clean", "smudge"):
        project.git("config", f"filter.crypt.{step}", ROT13)
    files = {".gitattributes": "*.conf filter=crypt", "a.conf": "opensesame\n"}
    project.review(files, with_model=True)
    assert "opensesame" not in model.prompts[0]


def test_a_one_way_filter_that_the_change_starts_to_use_is_refused(project):
    project.commit()
    project.branch("change")
    project.git("config", "filter.crypt.clean", ROT13)
    project.commit({".gitattributes": "*.conf filter=crypt", "a.conf": "opensesame\n"})
    with pytest.raises(BadInput, match="starts to use the filter crypt"):
        project.review()


def test_a_filter_that_the_change_edits_is_not_run(project, tmp_path):
    project.commit({".gitattributes": "*.conf filter=own", "clean.sh": "cat\n", "a.conf": "a\n"})
    project.git("config", "filter.own.clean", "sh ./clean.sh")
    with pytest.raises(BadInput, match=r"edits clean\.sh"):
        project.review({"clean.sh": f"touch {tmp_path}/ran\n", "a.conf": "b\n"})
    assert not (tmp_path / "ran").exists()


def test_a_sparse_checkout_is_reviewed_with_a_file_outside_its_cone(project):
    project.commit({"app/a.py": "x = 1\n", "other/b.py": "x = 1\n"})
    project.git("sparse-checkout", "set", "app")
    report = project.review({"new/c.py": BROKEN})
    assert (report.verdict, report.receipt.files_covered) == ("fail", ("new/c.py",))
    assert report.receipt.files_skipped == ()


def test_an_empty_repository_inside_the_checkout_is_passed_over(project):
    project.commit()
    project.git("init", "--quiet", "scratch")
    assert project.review({"scratch/a.py": "x = 1\n", "b.py": BROKEN}).verdict == "fail"


def test_a_clone_whose_default_is_the_feature_branch_asks_for_a_base(project, tmp_path, model):
    project.commit()
    project.branch("feature")
    project.commit({"a.py": BROKEN})
    project.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", model)
    with pytest.raises(BadInput, match=r"Nothing differs from origin/feature.*--base"):
        clone.review(base=None)


def test_the_base_is_named(project):
    sha = project.commit()
    assert f"Compared with main at {sha[:10]}." in agnus("review", cwd=project.path).stdout


def test_an_empty_pipe_is_refused(project):
    done = agnus("review", "--diff", "-", cwd=project.path, input="")
    assert (done.returncode, "The diff is empty" in done.stderr) == (2, True)
