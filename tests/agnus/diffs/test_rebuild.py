import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.diffs import TextTree, change_from_diff, parse_diff
from tests.support.repository import GitRepository, change_between

LONG = "".join(f"line {number}\n" for number in range(20))
EDITED = LONG.replace("line 10", "ten")
texts = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n"]), max_size=30).map(
    "".join
)


def sides(change, path="a.py"):
    return change.before.read(path), change.after.read(path)


def git_diff(folder, before, after):
    repository = GitRepository(folder)
    repository.commit(before)
    repository.commit(after)
    return parse_diff(repository.git("diff", "HEAD~"))


def test_new_and_deleted_files_are_known_from_the_diff_alone():
    change = change_from_diff(change_between({"old.py": "x\n"}, {"new.py": "y\n"}).diff)
    assert sides(change, "old.py") == ("x\n", None)
    assert sides(change, "new.py") == (None, "y\n")


@pytest.mark.parametrize("form", ["{}\nz\n", "{}\r\nz\r\n", "{}\nz", "\ufeff{}\nz\n"])
def test_the_blob_id_proves_that_a_hunk_is_the_whole_file(tmp_path, form):
    diff = git_diff(tmp_path, {"a.py": form.format("x")}, {"a.py": form.format("y")})
    assert sides(change_from_diff(diff)) == ("x\nz\n", "y\nz\n")


def test_the_top_of_a_file_is_not_taken_for_all_of_it(tmp_path):
    diff = git_diff(tmp_path, {"a.py": LONG}, {"a.py": "first\n" + LONG})
    assert sides(change_from_diff(diff)) == (None, None)


@pytest.mark.parametrize("after", [EDITED, LONG + "last\n", LONG.removesuffix("line 19\n")])
@pytest.mark.parametrize("applied", [True, False])
def test_either_side_on_disk_gives_the_other(after, applied):
    diff = change_between({"a.py": LONG}, {"a.py": after}).diff
    disk = {"a.py": after if applied else LONG}
    assert sides(change_from_diff(diff, TextTree(disk))) == (LONG, after)


def test_a_file_that_fits_neither_side_is_not_at_hand():
    diff = change_between({"a.py": LONG}, {"a.py": EDITED}).diff
    assert sides(change_from_diff(diff, TextTree({"a.py": "other\n"}))) == (None, None)


def test_a_renamed_file_is_under_one_name_on_each_side(tmp_path):
    diff = git_diff(tmp_path, {"a.py": LONG}, {"a.py": None, "b.py": EDITED})
    change = change_from_diff(diff, TextTree({"a.py": LONG, "other.py": "x\n"}))
    assert (sides(change), sides(change, "b.py")) == ((LONG, None), (None, EDITED))
    assert sides(change, "other.py") == ("x\n", "x\n")


@pytest.mark.parametrize("path", ["../a.py", "/a.py", "x/../../a.py", ".git/config"])
def test_a_path_that_leaves_the_tree_is_never_read(path):
    at_hand = TextTree({path: LONG, f"{path}.other": "x\n"})
    after = change_from_diff(change_between({path: LONG}, {path: EDITED}).diff, at_hand).after
    assert (after.read(path), after.read(f"{path}.other"), after.paths()) == (None, None, [])


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(texts, texts)
def test_the_side_on_disk_is_always_one_of_the_two(before, after):
    diff = change_between({"a.py": before}, {"a.py": after}).diff
    old, new = sides(change_from_diff(diff, TextTree({"a.py": after})))
    assert (old, new) == (before, after) or (old == after and len(new) != len(after))
