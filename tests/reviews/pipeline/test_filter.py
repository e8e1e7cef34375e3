import pytest

from rules.values import RuleContent, Standard
from tests.support.reviewer import remark

CODE = {"app.js": "".join(f"step{n}();\n" for n in range(1, 41))}
UNDEFINED = {"a.py": "def mean(items):\n    return sum(items) / total\n"}


def reasons(result):
    return [each.reason for each in result.suppressed]


@pytest.mark.parametrize(("confidence", "kept"), [(0.69, 0), (0.7, 1), (1, 1), (None, 1)])
def test_the_threshold_keeps_scores_at_or_above_it_and_no_score(reviewer, confidence, kept):
    result = reviewer.review(CODE, remark("app.js", 1, "It leaks.", confidence=confidence))
    assert len(result.findings) == kept
    assert reasons(result) == ["below_threshold"] * (1 - kept)


def test_a_repository_sets_its_own_threshold(reviewer):
    reviewer.settings = {"precision_threshold": 0.95}
    result = reviewer.review(CODE, remark("app.js", 1, "It leaks.", confidence=0.9))
    assert (result.verdict, result.receipt.threshold) == ("pass", 0.95)


@pytest.mark.parametrize(
    ("severity", "verdict"),
    [("critical", "fail"), ("error", "fail"), ("warning", "pass"), ("info", "pass")],
)
def test_severity_gives_the_verdict(reviewer, severity, verdict):
    assert reviewer.review(CODE, remark("app.js", 1, "It leaks.", severity)).verdict == verdict


def test_five_comments_are_kept_most_severe_first(reviewer):
    severities = ["info", "warning", "info", "critical", "warning", "error", "info"]
    result = reviewer.review(
        CODE, *(remark("app.js", n, "Odd.", s) for n, s in enumerate(severities, 1))
    )
    assert [f.severity for f in result.findings] == [
        "critical",
        "error",
        "warning",
        "warning",
        "info",
    ]
    assert reasons(result) == ["over_limit"] * 2


def test_blockers_are_never_held_back(reviewer):
    blockers = [remark("app.js", n, "It leaks.") for n in range(1, 9)]
    result = reviewer.review(CODE, *blockers, remark("app.js", 20, "Rename it.", "warning"))
    assert [finding.severity for finding in result.findings] == ["error"] * 8


def test_a_line_outside_the_diff_is_kept_but_not_inline(reviewer):
    reviewer.base = CODE
    result = reviewer.review({"app.js": CODE["app.js"] + "end();\n"}, remark("app.js", 2, "Leak."))
    assert [(finding.line, finding.inline) for finding in result.findings] == [(2, False)]


def test_a_range_that_leaves_its_hunk_loses_its_replacement(reviewer):
    wide = remark("app.js", 39, "Leak.", end_line=45, replacement="close();")
    (finding,) = reviewer.review(CODE, wide).findings
    assert (finding.inline, finding.end_line, finding.replacement) == (True, None, None)


@pytest.mark.parametrize("spelling", ["./app.js", "b/app.js", "/app.js"])
def test_other_spellings_of_a_path_are_understood(reviewer, spelling):
    (finding,) = reviewer.review(CODE, remark(spelling, 1, "It leaks.")).findings
    assert (finding.file, finding.inline) == ("app.js", True)


def test_a_warning_about_an_invented_file_is_dropped(reviewer):
    result = reviewer.review(CODE, remark("ghost.js", 1, "It leaks.", "warning"))
    assert (result.findings, reasons(result)) == ((), ["unknown_file"])


def test_the_model_is_told_what_ruff_found_and_its_repeat_is_dropped(reviewer, model):
    result = reviewer.review(UNDEFINED, remark("a.py", 2, "`total` is not defined: NameError."))
    assert "F821" in model.prompts[0]
    assert [finding.source for finding in result.findings] == ["static"]
    assert reasons(result) == ["duplicate"]


def test_a_blocker_does_not_pass_as_the_repeat_of_a_linters_warning(reviewer):
    code = {"a.py": "def add(item, items=[]):\n    return items\n"}
    result = reviewer.review(code, remark("a.py", 1, "B006: all users share this default list."))
    assert [(f.source, f.severity) for f in result.findings] == [
        ("model", "error"),
        ("static", "warning"),
    ]
    assert result.verdict == "fail"


def test_a_curators_warning_stays_one_though_the_model_calls_it_an_error(reviewer):
    content = RuleContent(statement="Do not print tokens.", language="python", pattern="print($A)")
    rule = Standard(id="no-print", version="1", content=content)
    repeat = remark("a.py", 1, "Do not print tokens.")
    result = reviewer.review({"a.py": "print(1)\n"}, repeat, standards=[rule])
    assert (result.verdict, reasons(result)) == ("pass", ["duplicate"])


def test_two_bugs_on_one_line_stay_two(reviewer):
    result = reviewer.review(
        CODE,
        remark("app.js", 3, "The promise is never awaited, so failures vanish."),
        remark("app.js", 3, "User input reaches the shell unquoted."),
    )
    assert len({finding.fingerprint for finding in result.findings}) == 2


def test_with_no_model_the_review_is_complete_and_says_so(reviewer, model):
    result = reviewer.review(UNDEFINED, with_model=False)
    assert (result.verdict, model.requests) == ("fail", [])
    assert "deterministic checks only" in result.summary


def test_an_unusable_model_leaves_the_review_incomplete_with_the_checks_kept(reviewer, model):
    model.respond = lambda prompt: "Looks good to me!"
    result = reviewer.review(UNDEFINED)
    assert result.verdict == "incomplete"
    assert [finding.rule_id for finding in result.findings] == ["F821"]
    assert [note.path for note in result.receipt.files_not_covered] == ["a.py"]
