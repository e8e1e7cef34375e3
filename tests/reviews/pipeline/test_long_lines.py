import pytest

from agnus.diffs import change_from_diff, format_diff, parse_diff
from agnus.diffs.sizes import MAX_FILE_BYTES, MAX_LINE_CHARACTERS
from reviews.pipeline.analyse.checks import MAX_OF_A_KIND_ON_A_LINE
from rules.values import RuleContent, Standard
from tests.support.repository import change_between
from tests.support.reviewer import remark

FULL = "x=f(1);".ljust(10) * (MAX_LINE_CHARACTERS // 10)
TOO_LONG = FULL * 10
LONG_LINE = "it has a line of over 10,000 characters"
CALLS = RuleContent(statement="Do not call f.", language="python", pattern="f($A)")
RULES = (Standard(id="no-f", version="1", content=CALLS, curated=True),)


def checked(reviewer, before, after):
    return reviewer.review_change(change_between(before, after), with_model=False, standards=RULES)


def unchecked(result):
    return {run.name: note.reason for run in result.receipt.analysers for note in run.unchecked}


def test_a_line_full_of_one_mistake_gives_a_few_findings(reviewer):
    result = checked(reviewer, {}, {"a.py": f"{FULL}\ny = g\n"})
    lines = [each.line for each in result.findings if each.rule_id == "F821"]
    assert (lines, unchecked(result)) == ([1] * MAX_OF_A_KIND_ON_A_LINE + [2], {})


@pytest.mark.parametrize(
    ("path", "names"), [("a.py", ["ruff", "patterns"]), ("a.js", ["javascript"])]
)
def test_a_file_with_a_longer_line_is_listed_as_unchecked(reviewer, path, names):
    result = checked(reviewer, {}, {path: f"{FULL} \n"})
    assert (result.findings, unchecked(result)) == ((), dict.fromkeys(names, LONG_LINE))


def test_adding_a_long_line_resolves_nothing(reviewer):
    first = checked(reviewer, {}, {"a.py": "f(1)\n"})
    second = checked(reviewer, {}, {"a.py": f"f(1)\n# {TOO_LONG}\n"})
    assert len(second.findings) == len(first.findings) == 2


def test_a_file_that_loses_its_long_line_is_checked_again(reviewer):
    result = checked(reviewer, {"a.py": f"{TOO_LONG}\n"}, {"a.py": "f(1)\n"})
    assert {each.rule_id for each in result.findings} == {"F821", "no-f"}


def test_a_new_file_in_a_bare_diff_is_held_to_the_size_limit(reviewer):
    text = f"f(1)  # {'-' * 1016}\n" * (MAX_FILE_BYTES // 1024)
    change = change_from_diff(parse_diff(format_diff(change_between({}, {"a.py": text}).diff)))
    result = reviewer.review_change(change, with_model=False)
    assert (change.after.read("a.py"), unchecked(result)) == (None, {"ruff": "it is over 2 MB"})


def test_a_secret_at_the_end_of_a_long_line_is_found_masked_and_followed(reviewer):
    token = "ghp_" + "a1B2c3D4e" * 4
    line = f"{TOO_LONG}key='{token}'\n"
    (first,) = checked(reviewer, {}, {"a.py": line}).findings
    (second,) = checked(reviewer, {}, {"a.py": f"\n{line}"}).findings
    assert (second.id, second.line, len(second.code)) == (first.id, 2, MAX_LINE_CHARACTERS)
    assert token not in format_diff(reviewer.masked_diff)


def test_the_model_sees_a_long_line_whole_and_its_finding_keeps_only_the_start(reviewer, model):
    line = f"{FULL * 2}y=1/0"
    result = reviewer.review({"a.py": f"{line}\n"}, remark("a.py", 1, "By zero.", evidence="y=1/0"))
    assert [len(each.code) for each in result.findings] == [MAX_LINE_CHARACTERS]
    assert [line in str(request) for request in (*model.requests, *model.second_looks)] == [
        True
    ] * 2


def test_a_line_past_the_models_window_is_a_gap(reviewer):
    reviewer.endpoint = {"context_window": 8000}
    assert reviewer.review({"a.py": f"{TOO_LONG}\n"}).verdict == "incomplete"
