import pytest

from reviews.core.loop_state import LoopState, advance
from tests.support.reviewer import remark

CODE = "def mean(xs):\n    total = sum(xs)\n    count = len(xs)\n    return total / count\n"
FIXED = CODE.replace("/ count", "/ max(count, 1)")
ZERO = remark("a.py", 4, "Divides by zero for an empty list.")
LATE = remark("a.py", 2, "Summing floats loses precision.")


def again(reviewer, code, *findings, **options):
    return reviewer.review({"a.py": code}, *findings, converging=True, **options)


def checked(reviewer, *versions):
    """The last of several rounds with no model."""
    for number, code in enumerate(versions):
        result = reviewer.review({"a.py": code}, with_model=False, converging=number > 0)
    return result


def test_a_new_remark_on_reviewed_code_is_held_back(reviewer):
    reviewer.review({"a.py": CODE}, ZERO)
    result = again(reviewer, FIXED, LATE, fixed=["B1"])
    assert result.verdict == "pass"
    assert [each.reason for each in result.suppressed] == ["already_reviewed"]


def test_outside_a_loop_that_remark_is_made(reviewer):
    reviewer.review({"a.py": CODE}, ZERO)
    assert reviewer.review({"a.py": FIXED}, LATE, fixed=["B1"]).verdict == "fail"


def test_a_new_remark_on_the_fix_is_made(reviewer):
    reviewer.review({"a.py": CODE}, ZERO)
    result = again(reviewer, CODE.replace("sum(xs)", "sum(map(float, xs))"), LATE)
    assert {finding.line for finding in result.findings} == {2, 4}


def test_a_remark_beside_a_line_that_the_fix_deleted_is_made(reviewer):
    reviewer.base = {"a.py": CODE.replace("    total =", "    xs = list(xs)\n    total =")}
    reviewer.review({"a.py": reviewer.base["a.py"] + "LIMIT = 1\n"})
    assert again(reviewer, CODE + "LIMIT = 1\n", LATE).verdict == "fail"


def test_a_blocker_that_the_model_forgets_stays_open(reviewer):
    first = reviewer.review({"a.py": CODE}, ZERO)
    result = again(reviewer, CODE + "LIMIT = 1\n")
    assert [finding.id for finding in result.findings] == [first.findings[0].id]


@pytest.mark.parametrize(
    "silenced",
    [
        CODE.replace("/ count", "/ count  # nosec"),
        CODE.replace("/ count", "/ count  # type: ignore[operator]"),
        CODE.replace("    return", "    # pylint: disable-next=all\n    return"),
        "# mypy: ignore-errors\n" + CODE,
    ],
)
def test_a_model_that_accepts_a_silencing_comment_resolves_nothing(reviewer, silenced):
    first = reviewer.review({"a.py": CODE}, ZERO)
    result = again(reviewer, silenced, fixed=["B1"])
    assert (result.verdict, result.silenced) == ("fail", (first.findings[0].id,))


@pytest.mark.parametrize(
    "comment", ["// eslint-disable-next-line", "// @ts-ignore", "// deno-lint-ignore-file"]
)
def test_javascript_comments_silence_too(reviewer, comment):
    code = "export const mean = (xs) => xs[0] / xs.length;\n"
    reviewer.review({"a.ts": code}, remark("a.ts", 1, "Divides by zero."))
    result = reviewer.review({"a.ts": f"{comment}\n{code}"}, fixed=["B1"], converging=True)
    assert len(result.silenced) == 1


@pytest.mark.parametrize(
    "silenced",
    [
        "x = os.sep  # noqa\n",
        "y = os.sep  # noqa: F821\n",
        "y = os.sep  # noqa\n",
        "# ruff: noqa\nx = os.sep\n",
    ],
)
def test_a_silenced_check_stays_silenced_until_it_is_fixed(reviewer, silenced):
    result = checked(reviewer, "x = os.sep\n", silenced, f"{silenced}z = 1\n")
    assert (len(result.silenced), result.resolved) == (1, ())
    assert again(reviewer, "import os\nx = os.sep\n", with_model=False).verdict == "pass"


@pytest.mark.parametrize(
    ("broken", "fixed"),
    [
        ("x = os.sep  # type: ignore\n", "import os\nx = os.sep  # type: ignore\n"),
        ("x = os.sep\n", "import os\nx = os.sep  # noqa: E501\n"),
        ("x = os.sep\n", "import os  # noqa\nx = os.sep\n"),
    ],
)
def test_a_comment_that_hides_nothing_does_not_spoil_a_fix(reviewer, broken, fixed):
    result = checked(reviewer, broken, fixed)
    assert (result.verdict, len(result.resolved)) == ("pass", 1)


def test_of_two_equal_lines_one_is_fixed_and_one_silenced(reviewer):
    result = checked(reviewer, "x = os.sep\n" * 2, "x = '/'\nx = os.sep  # noqa\n")
    assert ([each.line for each in result.findings], len(result.resolved)) == ([2], 1)


def test_the_digest_follows_the_content_without_a_model(reviewer):
    first, second, third = (checked(reviewer, code).digest for code in (CODE, FIXED, CODE))
    assert first == third != second


@pytest.mark.parametrize(
    ("base", "fix", "outcome"),
    [
        ({}, {}, "escalated"),
        ({}, {"pay.py": ""}, "escalated"),
        ({"pay.py": "x = 1\n"}, {"pay.py": None}, "escalated"),
        ({"pay.py": "x = 1\n"}, {}, "passed"),
        ({}, {"shop/pay.py": "x = 2\n"}, "passed"),
    ],
    ids=["new file deleted", "emptied", "old file deleted", "edit undone", "moved and fixed"],
)
def test_a_person_is_told_when_the_file_of_a_blocker_goes(reviewer, base, fix, outcome):
    reviewer.base, state = base, LoopState()
    for files in ({"pay.py": "x = missing\n"}, fix):
        state = advance(state, reviewer.review({"b.py": "b = 1\n", **files}, with_model=False))
    assert (state.outcome, "pay.py" in state.reason) == (outcome, outcome == "escalated")
