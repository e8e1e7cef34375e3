import pytest

from agnus.errors import BadInput
from agnus.git.worktree import Worktree


@pytest.fixture
def worktree(repository):
    return Worktree.find(repository.path)


def added(worktree):
    with worktree.change(worktree.base(None)) as change:
        files = change.diff.files
    return {file.path: [line.text for line in file.lines() if not line.old] for file in files}


def test_a_checkout_is_found_from_a_folder_inside_it(repository, tmp_path):
    repository.write({"src/a.py": ""})
    assert Worktree.find(repository.path / "src").root == repository.path
    assert Worktree.find(tmp_path) is None


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://forge.example/owner/name.git", "owner/name"),
        ("https://forge.example/git/owner/name/", "git/owner/name"),
        ("git@forge.example:owner/name.js.git", "owner/name.js"),
        ("ssh://git@forge.example:22/owner/name", "owner/name"),
        ("https://forge.example/name", None),
        ("/srv/owner/name", None),
    ],
)
def test_the_name_comes_from_origin(repository, worktree, url, name):
    repository.git("remote", "add", "origin", url)
    assert worktree.name == name


def test_every_kind_of_edit_is_included_and_the_repository_is_untouched(repository, worktree):
    repository.commit({"unstaged": "0\n", ".gitignore": "ignored\n"})
    repository.branch("feature")
    repository.commit({"committed": "1\n"})
    repository.write({"staged": "2\n", "unstaged": "3\n", "untracked": "4\n", "ignored": "5\n"})
    repository.git("add", "staged")

    def stored():
        return {p: p.read_bytes() for p in (repository.path / ".git").rglob("*") if p.is_file()}

    before = stored()
    assert added(worktree) == {
        "committed": ["1"],
        "staged": ["2"],
        "unstaged": ["3"],
        "untracked": ["4"],
    }
    assert stored() == before


def test_a_repository_with_no_commit_is_all_new(repository, worktree):
    repository.write({"a.py": "x\n"})
    assert added(worktree) == {"a.py": ["x"]}
    with worktree.tree(worktree.base(None)) as tree:
        assert tree.read("a.py") is None


def test_a_linked_worktree_is_reviewed(repository, tmp_path):
    repository.commit({"a.py": "x\n"})
    repository.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    (tmp_path / "linked/a.py").write_text("y\n")
    assert added(Worktree.find(tmp_path / "linked")) == {"a.py": ["y"]}


def test_attributes_and_settings_neither_hide_a_file_nor_run(repository, worktree, tmp_path):
    repository.commit({"a.py": "x\n", "b.py": "x\n"})
    for key in ("filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"):
        repository.git("config", key, f"touch {tmp_path}/ran")
    for key in ("filter.own.required", "diff.noprefix", "color.diff"):
        repository.git("config", key, "true")
    attributes = "a.py -diff\nb.py filter=own diff=own\n"
    repository.write({".gitattributes": attributes, "a.py": "y\n", "b.py": "z\n"})
    assert added(worktree) == {
        ".gitattributes": attributes.splitlines(),
        "a.py": ["y"],
        "b.py": ["z"],
    }
    assert not (tmp_path / "ran").exists()


def test_the_base_is_where_head_left_the_main_branch(repository, worktree):
    fork = repository.commit()
    repository.commit({"later": ""})
    repository.branch("feature", fork)
    repository.commit({"ours": ""})
    assert worktree.base(None) == worktree.base("main") == fork


@pytest.mark.parametrize("ref", ["nowhere", "--all", "", "main..main", "^main"])
def test_an_unknown_ref_is_bad_input(repository, worktree, ref):
    repository.commit()
    with pytest.raises(BadInput, match="not a branch"):
        worktree.base(ref)


def test_without_a_main_branch_the_base_must_be_named(repository, worktree):
    repository.commit()
    repository.git("branch", "--move", "other")
    with pytest.raises(BadInput, match="--base"):
        worktree.base(None)


def test_reading_follows_no_symlink_and_stays_inside(repository, worktree, tmp_path):
    repository.write({"src/a.py": "x\n", "../outside": "y\n"})
    (repository.path / "link").symlink_to("src/a.py")
    (repository.path / "folder").symlink_to("src")
    assert worktree.read("src/a.py") == "x\n"
    paths = ("link", "folder/a.py", "../outside", str(tmp_path / "outside"), ".git/HEAD", "src")
    assert {worktree.read(path) for path in paths} == {None}
