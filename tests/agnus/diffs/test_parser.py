from pathlib import Path

import pytest

from agnus.diffs import (
    MAX_DIFF_BYTES,
    MAX_DIFF_FILES,
    Diff,
    FileDiff,
    decode,
    format_diff,
    parse_diff,
)
from agnus.errors import BadInput, TooLarge
from tests.support.repository import GitRepository

HEADER = "--- a/a.py\n+++ b/a.py\n"
HUNK = "@@ -1 +1 @@\n-x\n+y\n"
examples = pytest.mark.parametrize(
    "example", sorted(Path(__file__).parent.glob("examples/*.diff")), ids=lambda path: path.stem
)


def outline(diff):
    for file in diff.files:
        notes = ["copied"] if file.copied else file.mode_change or []
        path = None if file.deleted else file.path
        yield " ".join([f"{file.kind} {file.old_path!r} -> {path!r}", *notes])
        for line in file.lines():
            if line.kind != " ":
                yield f"  {line.kind}{line.old or line.new} {line.text!r}"


@examples
def test_an_awkward_diff_is_read_as_expected(example):
    expected = example.with_suffix(".expected").read_text("utf-8").splitlines()
    assert list(outline(parse_diff(decode(example.read_bytes())))) == expected


@examples
def test_a_formatted_diff_reads_back_the_same(example):
    diff = parse_diff(decode(example.read_bytes()))
    assert parse_diff(format_diff(diff)) == diff


@examples
def test_saving_with_crlf_and_a_bom_changes_nothing(example):
    text = decode(example.read_bytes())
    assert parse_diff("\ufeff" + text.replace("\n", "\r\n")) == parse_diff(text)


def test_empty_text_is_an_empty_diff():
    assert parse_diff("") == parse_diff("\r\n") == Diff()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hello\n", "Line 1 .* not a unified diff"),
        (HEADER + "@@ -1,3 +1,3 @@\n x\n", "Line 3 .* cut short"),
        (HEADER, "Line 3 .* hunk header"),
        ("diff --git a/a b/a\nindex 1234567..89abcde 100644\n", "Line 1 .* cut short"),
        (HEADER + HUNK + "+z\n", "Line 6 .* more lines"),
        (HEADER + "@@ -1 +1 @@\n-x\n-y\n", "Line 3 .* counts"),
        (HEADER + HUNK + HUNK, "Line 6 .* overlaps"),
        (HEADER + "@@ -0,1 +1 @@\n-x\n+y\n", "Line 3 .* impossible"),
        ("--- \n+++ \n" + HUNK, "Line 1 .* name .* empty"),
        ("---\n+++\n" + HUNK, "Line 1 .* name .* empty"),
        (f"--- {'a' * 9000}\n+++ b\n" + HUNK, "Line 1 .* longer than"),
        (HUNK, "Line 1 .* to name its file"),
        ("commit\ndiff --cc a.py\n", "Line 2 .* combined"),
        ("\x1b[1mdiff --git a/a b/a\x1b[m\n", "Line 1 .* coloured"),
        (HEADER + HUNK + "Only in new: b.py\n", "Line 6 .* -ruN"),
        (HEADER + HUNK + "Only in new: b c.py\n", "Line 6 .* -ruN"),
        (decode((HEADER + HUNK).encode("utf-16")), "UTF-16"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_a_malformed_diff_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(BadInput, match=message):
        parse_diff(text)


@pytest.mark.parametrize("second", [{"a.py": "z\n"}, {"a.py": None, "b.py": "y\n"}])
def test_a_series_that_changes_a_file_twice_is_refused_with_the_fix(tmp_path, second):
    repository = GitRepository(tmp_path)
    for files in ({"a.py": "x\n"}, {"a.py": "y\n"}, second):
        repository.commit(files)
    with pytest.raises(BadInput, match=r"second time.*git diff BASE"):
        parse_diff(repository.git("format-patch", "--stdout", "-2"))


def test_text_that_cannot_be_stored_is_replaced():
    (file,) = parse_diff('--- /dev/null\n+++ "b/\\000\\377"\n@@ -0,0 +1 @@\n+\0\ud800\n').files
    assert file.path == next(file.lines()).text == "\ufffd\ufffd"


def test_the_size_limit_counts_bytes():
    with pytest.raises(TooLarge, match="20 MB"):
        parse_diff("é" * (MAX_DIFF_BYTES // 2 + 1))


def test_too_many_files_are_refused():
    with pytest.raises(TooLarge, match="files"):
        parse_diff(
            "".join(f"Binary files a/{n} and b/{n} differ\n" for n in range(MAX_DIFF_FILES + 1))
        )


def test_prose_about_binary_files_names_no_file():
    text = "Binary files may differ\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"
    assert [file.path for file in parse_diff(text).files] == ["a"]


@pytest.mark.parametrize("header", ["similarity index 90%", "index 1a2b", "old mode 100644"])
def test_a_diff_that_ends_within_its_headers_is_cut_short(header):
    with pytest.raises(BadInput, match="cut short"):
        parse_diff(f"diff --git a/a b/a\n{header}\n")


def test_a_file_that_is_both_new_and_deleted_is_refused():
    head = "diff --git a/a b/a\ndeleted file mode 100644\n"
    with pytest.raises(BadInput, match="both new and deleted"):
        parse_diff(f"{head}--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+x\n")


def test_a_file_with_only_a_name_is_read_back():
    diff = Diff(files=(FileDiff(path="a", old_path="a"),))
    assert parse_diff(format_diff(diff)) == diff
