import pytest

from agnus.config import ReviewSettings
from agnus.errors import BadInput
from agnus.git.worktree import Worktree
from reviews.audition import origins
from reviews.audition.cases import Place
from tests.reviews.audition.shop import BUGGY, FIX, FIXED, Shop
from tests.support.repository import GitRepository


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


def mine(path, limit=10):
    return origins.mine(Worktree(path), ReviewSettings(), limit)


def why_not(shop):
    book = mine(shop.path)
    assert book.cases == []
    return " ".join(book.passed_over)


def test_a_fix_leads_to_the_change_and_the_line_as_it_stood_then(shop):
    head = shop.bring_bug()
    shop.commit({"shop.py": None, "café.py": "RATE = 2\n" + BUGGY}, "Set a rate")
    fix = shop.commit({"café.py": "RATE = 2\n" + FIXED}, FIX)
    (case,) = mine(shop.path).cases
    assert (case.base, case.head, case.changed_lines) == (shop.root, head, 5)
    assert [(bug.fix, bug.places) for bug in case.bugs] == [(fix, (Place(file="shop.py", line=7),))]


def test_two_fixes_share_a_case_and_an_insertion_is_traced_by_its_neighbours(shop):
    shop.bring_bug()
    shop.fix_bug()
    guarded = FIXED.replace("    cut =", "    share = min(share, 1)\n    cut =")
    shop.commit({"shop.py": guarded}, "fix: prices below zero")
    (case,) = mine(shop.path).cases
    assert [[place.line for place in bug.places] for bug in case.bugs] == [[5, 6], [7]]


@pytest.mark.parametrize(
    ("message", "files", "reason"),
    [
        ("Fix lint", {"shop.py": FIXED}, "by the message"),
        ("fix: a typo", {"shop.py": FIXED}, "by the message"),
        ("Keep a fixed-size cut", {"shop.py": FIXED}, ""),
        (FIX, {"tests/test_shop.py": "assert 2\n"}, "only tests"),
        (FIX, {".github/workflows/ci.yml": "on: pull\n", "go.mod": "go 2\n"}, "only tests"),
        (FIX, {"shop.py": BUGGY.replace("+ cut", "+ cut  # less\n    # done")}, "only comments"),
        (FIX, {"shop.py": BUGGY.replace("price + cut", "price+cut")}, "layout"),
        (FIX, {"shop.py": FIXED + "more = 1\n" * 70}, "too large"),
        (FIX, {"shop.py": BUGGY.replace("sum(", "max(")}, "where the history starts"),
    ],
)
def test_what_is_no_case(shop, message, files, reason):
    shop.bring_bug({"tests/test_shop.py": "assert 1\n", "go.mod": "go 1\n"})
    shop.commit(files, message)
    assert reason in why_not(shop)


def test_a_huge_import_is_no_case(shop):
    shop.bring_bug({"table.py": "row = 1\n" * 2000})
    shop.fix_bug()
    assert "huge" in why_not(shop)


def test_blame_looks_past_spacing_and_listed_commits(shop):
    head = shop.bring_bug()
    shop.commit({"shop.py": BUGGY.replace("    ", "\t")}, "Use tabs")
    listed = shop.commit({"shop.py": BUGGY.replace("price + cut", "(price + cut)")}, "Bracket")
    shop.fix_bug({".git-blame-ignore-revs": f"# Brackets\n{listed}\n{'0' * 40}\n"})
    shop.git("config", "blame.ignoreRevsFile", "missing")
    assert [case.head for case in mine(shop.path).cases] == [head]


def test_a_merged_pull_request_is_reviewed_whole(shop):
    shop.branch("discounts")
    shop.bring_bug()
    shop.commit({"shop.py": "RATE = 2\n" + BUGGY}, "Set a rate")
    merge = shop.merge("discounts", "Discounts and rates")
    shop.branch("repair")
    shop.fix_bug({"shop.py": "RATE = 2\n" + FIXED})
    shop.merge("repair", "Fix the discount")
    (case,) = mine(shop.path).cases
    assert (case.base, case.head, case.title) == (shop.root, merge, "Discounts and rates")
    assert [bug.places for bug in case.bugs] == [(Place(file="shop.py", line=8),)]


def test_a_release_merge_is_no_pull_request(shop):
    shop.branch("develop")
    head = shop.bring_bug()
    shop.fix_bug()
    shop.merge("develop", "Version 2")
    assert [case.head for case in mine(shop.path).cases] == [head]


def test_a_bug_that_was_never_merged_is_no_case(shop):
    shop.branch("discounts")
    shop.bring_bug()
    shop.fix_bug()
    shop.merge("discounts", "Discounts")
    assert "the pull request that brought it" in why_not(shop)


def test_the_limit_keeps_the_newest(shop):
    shop.bring_bug()
    shop.fix_bug()
    head = shop.commit({"tax.py": "rate = 20\n"}, "Charge tax")
    shop.commit({"tax.py": "rate = 0.2\n"}, "Fix the rate")
    assert [case.head for case in mine(shop.path, limit=1).cases] == [head]


def test_a_shallow_clone_is_told_how_to_get_more(shop, tmp_path):
    shop.bring_bug()
    shop.fix_bug()
    shop.git("clone", "--quiet", "--depth=2", f"file://{shop.path}", str(tmp_path / "shallow"))
    book = mine(tmp_path / "shallow")
    assert (book.cases, "git fetch --unshallow" in book.notes[0]) == ([], True)


def test_a_partial_clone_downloads_nothing(shop, tmp_path):
    shop.bring_bug()
    shop.fix_bug()
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--quiet", "--filter=blob:none", f"file://{shop.path}", str(tmp_path / "a"))
    before = set((tmp_path / "a").rglob("*"))
    assert "partial" in mine(tmp_path / "a").notes[0]
    assert set((tmp_path / "a").rglob("*")) == before


def test_an_empty_repository_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no commits"):
        mine(GitRepository(tmp_path).path)


def test_the_repositorys_diff_commands_never_run(shop, tmp_path):
    shop.bring_bug({".gitattributes": "*.py diff=own\n"})
    shop.fix_bug()
    for key in ("diff.own.textconv", "diff.own.command"):
        shop.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    assert (len(mine(shop.path).cases), (tmp_path / "ran").exists()) == (1, False)
