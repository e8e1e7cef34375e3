from dataclasses import replace

import pytest

from agnus.diffs import Change, Diff, FileDiff, TextTree, change_from_diff
from reviews.analysers.python.ruff import check_python
from reviews.analysers.violations import AnalyserFailed
from tests.support.repository import change_between

FILLER = "".join(f"x{number} = {number}\n" for number in range(10))


def check(before, after, **options):
    return check_python(change_between({"a.py": before}, {"a.py": after}), **options)


def found(before, after, **options):
    return [(finding.rule_id, finding.line) for finding in check(before, after, **options).findings]


def test_an_undefined_name_is_an_error():
    analysis = check("", "print(total)\n")
    (finding,) = analysis.findings
    assert (finding.severity, finding.category, finding.source) == ("error", "logic", "static")
    assert (finding.file, finding.confidence, analysis.checked) == ("a.py", None, ("a.py",))


def test_a_removed_import_is_found_on_an_untouched_line():
    assert found(f"import os\n{FILLER}os.sep\n", f"{FILLER}os.sep\n") == [("F821", 11)]


@pytest.mark.parametrize(
    "after", [f"y = 1\nf(old)\n{FILLER}", f"{FILLER}f(old)\n", f"f(old, 1)\n{FILLER}"]
)
def test_an_old_finding_is_not_reported_when_it_shifts_moves_or_is_edited(after):
    assert found(f"f(old)\n{FILLER}", after) == []


def test_an_old_finding_that_moves_to_another_file_is_not_reported():
    text = "old()  # noqa: E501\n"
    assert check_python(change_between({"a.py": text}, {"b.py": text})).findings == ()


def test_a_second_copy_of_an_old_finding_is_reported_where_it_was_added():
    assert found(f"{FILLER}old()\n", f"old()\n{FILLER}old()\n") == [("F821", 1)]


def test_without_the_old_text_only_added_lines_are_reported():
    change = change_between({"a.py": "old()\n"}, {"a.py": "old()\nnew()\n"})
    assert [f.line for f in check_python(replace(change, before=TextTree({}))).findings] == [2]


def test_taste_noqa_and_new_syntax_give_nothing():
    assert found("", f"import os\nx = '{'x' * 200}'\ny()  # noqa: F821\ntype A = int\n") == []


def test_a_file_has_one_syntax_error():
    assert found("", "def (:\nclass :\n") == [("invalid-syntax", 1)]


def test_a_file_that_never_parsed_is_unchecked():
    analysis = check("def (:\n", "def (:\nx = 1\n")
    assert (analysis.findings, analysis.checked, len(analysis.unchecked)) == ((), (), 1)


def test_a_safe_fix_replaces_the_whole_line():
    (finding,) = check("", "def f(é):\r\n    return é is 'a'  # why\r\n").findings
    assert finding.replacement == "    return é == 'a'  # why"


def test_lines_are_counted_as_git_counts_them():
    assert found("", "x = 1\ry = 2\nmissing()\n") == [("F821", 2)]


def test_the_changes_own_configuration_is_ignored():
    files = {"ruff.toml": "lint.ignore = ['F821']\n", "a.py": "missing()\n"}
    assert len(check_python(change_between({}, files)).findings) == 1


@pytest.mark.parametrize("path", ["../a.py", "--fix.py", "venv/.é b.py", "A.PY", "a.pyw", "a.pyi"])
def test_any_name_is_checked(path):
    analysis = check_python(change_between({}, {path: "x = missing\n"}))
    assert [finding.file for finding in analysis.findings] == [path]


def test_rules_can_be_added_and_ignored():
    code = "import os\nmissing()\n"
    assert found("", code, extend_select=["F401"], ignore=["F8"]) == [("F401", 1)]


def test_an_unknown_rule_fails_by_name():
    with pytest.raises(AnalyserFailed, match="NOPE1"):
        check("", "x = 1\n", extend_select=["NOPE1"])


def test_a_file_that_is_not_at_hand_is_unchecked():
    diff = change_between({"a.py": FILLER}, {"a.py": FILLER + "missing()\n"}).diff
    assert [path for path, _ in check_python(change_from_diff(diff)).unchecked] == ["a.py"]


@pytest.mark.parametrize("shebang", ["/usr/bin/python3.12 -u", "/usr/bin/env -S uv run --script"])
def test_a_script_is_known_by_its_shebang(shebang):
    files = {"bin/deploy": f"#!{shebang}\nmissing()\n", "bin/run": "#!/bin/sh\npython a.py\n"}
    analysis = check_python(change_between({}, files))
    assert ([f.blocks for f in analysis.findings], analysis.checked) == ([True], ("bin/deploy",))


@pytest.mark.parametrize(("old_path", "lines"), [("a.txt", [1]), ("b.py", [])])
def test_a_file_is_checked_whole_when_a_rename_makes_it_python(old_path, lines):
    change = Change(
        diff=Diff(files=(FileDiff(path="a.py", old_path=old_path),)),
        before=TextTree({old_path: "missing()\n"}),
        after=TextTree({"a.py": "missing()\n"}),
    )
    assert [finding.line for finding in check_python(change).findings] == lines
