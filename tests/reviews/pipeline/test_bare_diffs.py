"""A diff that comes with no files."""

import pytest

from agnus.diffs import change_from_diff, parse_diff
from agnus.errors import BadInput
from tests.support.repository import diff_between

OLD = "".join(f"value_{n} = {n}\n" for n in range(20))
EDIT = diff_between({"pay.py": OLD}, {"pay.py": f"{OLD}print(missing)\n"})
NEW = diff_between({}, {"pay.py": "print(missing)\n"})


@pytest.mark.parametrize(("with_model", "verdict"), [(True, "pass"), (False, "incomplete")])
def test_what_no_linter_could_read_is_named(reviewer, with_model, verdict):
    result = reviewer.review_change(change_from_diff(parse_diff(EDIT)), with_model=with_model)
    notes = [note.path for run in result.receipt.analysers for note in run.unchecked]
    assert (result.verdict, notes) == (verdict, ["pay.py"])


@pytest.mark.parametrize("diff", [NEW, NEW.partition("100644\n")[2]], ids=["git", "plain"])
def test_a_pasted_diff_whose_lines_end_in_a_space_names_the_same_file(reviewer, diff):
    change = change_from_diff(parse_diff(diff.replace("\n", " \n")))
    result = reviewer.review_change(change, with_model=False)
    assert [each.file for each in result.findings] == ["pay.py"]


def test_a_diff_with_cr_line_ends_is_refused_for_that():
    with pytest.raises(BadInput, match="end in CR alone"):
        parse_diff(NEW.replace("\n", "\r"))
