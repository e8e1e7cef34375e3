import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.errors import BadInput, TooLarge, TryLater
from agnus.git.mirror import Mirror
from agnus.git.process import Git, GitFailed


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path / "mirrors/project.git")


@pytest.fixture
def push(repository, remote, mirror):
    """Commits to pull request 1 and fetches it. Gives its base and head."""
    repository.commit({"a.py": "x = 1\n"})
    repository.branch("feature")

    def push(files):
        head = repository.commit(files)
        repository.git("update-ref", "refs/pull/1/head", head)
        return mirror.fetch(remote, number=1, head_sha=head, base_ref="main"), head

    return push


def test_a_change_runs_from_the_merge_base(repository, mirror, push):
    repository.switch("main")
    tip = repository.commit({"a.py": "x = 3\n", "later.py": ""})
    repository.switch("feature")
    base, head = push({"a.py": "x = 2\n"})
    assert base == tip
    with mirror.change(base, head) as change:
        assert [file.path for file in change.diff.files] == ["a.py"]
        assert (change.before.read("a.py"), change.after.read("a.py")) == ("x = 1\n", "x = 2\n")


def test_attributes_cannot_hide_a_file(mirror, push):
    with mirror.change(*push({".gitattributes": "* -diff\n", "a.py": "x = 2\n"})) as change:
        assert [line.text for line in change.diff.files[1].lines()] == ["x = 1", "x = 2"]


def test_a_tree_holds_only_regular_files_of_a_readable_size(repository, mirror, push):
    (repository.path / "link").symlink_to("a.py")
    _, head = push({"big": "x" * (MAX_FILE_BYTES + 1), "é d/latin.txt": b"caf\xe9\0"})
    with mirror.tree(head) as tree:
        assert {tree.read(path) for path in ("link", "big", "é d", "a.py/x", "../a.py", "")} == {
            None
        }
        assert tree.read("é d/latin.txt") == "caf\ufffd\ufffd"
        assert list(tree.paths()) == ["a.py", "big", "é d/latin.txt"]


def test_threads_share_a_tree(mirror, push):
    files = {f"{number}.py": f"{number}\n" * 5000 for number in range(20)}
    with mirror.tree(push(files)[1]) as tree, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tree.read, files)) == list(files.values())


def test_a_force_push_is_fetched_and_the_old_head_stays(repository, mirror, push):
    _, old = push({"a.py": "x = 2\n"})
    repository.branch("again", "main")
    _, new = push({"a.py": "x = 3\n"})
    assert [mirror.has(sha) for sha in (old, new, "1" * 40)] == [True, True, False]


def test_a_head_that_has_not_arrived_is_tried_later(mirror, remote, push):
    push({})
    with pytest.raises(TryLater, match="not reached"):
        mirror.fetch(remote, number=1, head_sha="1" * 40, base_ref="main")


def test_a_refused_fetch_is_tried_later(mirror, remote):
    with pytest.raises(TryLater, match="403"):
        mirror.fetch(
            replace(remote, authorization="x y1z"), number=1, head_sha="1" * 40, base_ref="m"
        )


def test_credentials_never_reach_the_disk(mirror, remote, push):
    push({})
    stored = b"".join(path.read_bytes() for path in mirror.path.rglob("*") if path.is_file())
    assert remote.authorization.split()[1].encode() not in stored


def test_a_half_made_mirror_and_stale_locks_are_recovered(mirror, push):
    mirror.path.mkdir(parents=True)
    for name in ("HEAD", "config.lock"):
        (mirror.path / name).touch()
    push({})
    (mirror.path / "refs/pull/1/head.lock").touch()
    assert mirror.has(push({"a.py": "x = 2\n"})[1])


def test_several_first_fetches_at_once_all_succeed(tmp_path, remote, push):
    base, head = push({})

    def fetch(_):
        return Mirror(tmp_path / "new").fetch(remote, number=1, head_sha=head, base_ref="main")

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch, range(4))) == {base}


def test_unrelated_histories_are_bad_input(repository, mirror, push):
    repository.git("switch", "--orphan", "unrelated")
    with pytest.raises(BadInput, match="no history"), mirror.change(*push({"b.py": ""})):
        pass


def test_an_oversized_diff_is_refused(monkeypatch, mirror, push):
    monkeypatch.setattr("agnus.git.changes.MAX_BULK_BYTES", 1000)
    with pytest.raises(TooLarge), mirror.change(*push({"a.py": "x\n" * 100_000})):
        pass


@pytest.mark.parametrize("wrong", [{"head_sha": "--all"}, {"base_ref": "a:b"}, {"base_ref": "*"}])
def test_names_that_git_would_interpret_are_refused(mirror, remote, wrong):
    with pytest.raises(BadInput):
        mirror.fetch(remote, number=1, **{"head_sha": "1" * 40, "base_ref": "main"} | wrong)


def test_only_http_is_fetched(repository, mirror, remote):
    local = replace(remote, url=repository.path.as_uri())
    with pytest.raises(BadInput, match="http"):
        mirror.fetch(local, number=1, head_sha="1" * 40, base_ref="main")


def test_git_is_stopped_with_its_children_at_the_deadline(repository):
    git = Git(folder=repository.path, settings={"alias.wait": "!sleep 600"})
    with pytest.raises(GitFailed, match="was stopped"):
        git.run("wait", timeout=0.2)


def test_a_mirror_in_use_is_not_removed(mirror, push):
    _, head = push({})
    with mirror.tree(head):
        assert not Mirror(mirror.path).remove()
    assert mirror.remove()
    assert not mirror.path.exists()
    assert mirror.has(push({})[1])


def test_reading_counts_as_use(mirror, push):
    _, head = push({})
    os.utime(mirror.path, (1, 1))
    with mirror.tree(head):
        assert mirror.used_at() > 1


def test_compacting_drops_only_pull_requests_not_fetched_lately(mirror, push, monkeypatch):
    base, head = push({"a.py": "x = 2\n"})
    mirror.compact()
    assert mirror.has(head)
    monkeypatch.setattr("agnus.git.mirror.KEEP_PULLS_DAYS", -1)
    os.utime(mirror.path, (1, 1))
    mirror.compact()
    assert (mirror.has(base), mirror.has(head), mirror.used_at()) == (True, False, 1)
