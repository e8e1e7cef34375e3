import pytest

from tests.support.model import error
from tests.support.reviewer import remark

CODE = {"app.js": "".join(f"step{n}('item');\n" for n in range(1, 41))}
REFUTED = {"refuted": True, "reason": "Line 2 checks for that."}


def quoting(evidence, line=10, **more):
    return remark("app.js", line, "It leaks.", evidence=evidence, **more)


@pytest.mark.parametrize(
    "quote",
    [
        "step10('item');",
        '`step10( "item" )`',
        "   10 +step10('item');",
        "```js\nstep10('item');\n```",
        "step9(...\nstep10(",
        None,
    ],
)
def test_a_true_quote_stands_however_it_is_typed(reviewer, quote):
    assert [finding.line for finding in reviewer.review(CODE, quoting(quote)).findings] == [10]


@pytest.mark.parametrize("quote", ["open(path);", "step10('item');\nopen(path);"])
def test_an_invented_quote_suppresses_the_finding(reviewer, model, quote):
    result = reviewer.review(CODE, quoting(quote))
    assert (result.verdict, model.second_looks) == ("pass", [])
    assert [each.reason for each in result.suppressed] == ["quote_not_found"]


def test_a_quote_from_elsewhere_in_the_repository_stands(reviewer):
    reviewer.base = {"lib/caller.js": "open(path);\n"}
    assert reviewer.review(CODE, quoting("open(path);")).verdict == "fail"


def test_a_quote_on_a_nearby_line_corrects_the_anchor(reviewer):
    (finding,) = reviewer.review(CODE, quoting("step13('item');", replacement="x();")).findings
    assert (finding.line, finding.code, finding.replacement) == (13, "step13('item');", None)


def test_a_refuted_blocker_is_suppressed_with_the_reason(reviewer, model):
    model.second_look = REFUTED
    result = reviewer.review(CODE, quoting(None))
    assert result.verdict == "pass"
    assert [(each.reason, "Line 2" in each.detail) for each in result.suppressed] == [
        ("refuted", True)
    ]
    assert result.receipt.model_calls == 2


@pytest.mark.parametrize("answer", ["I am not sure.", {"refuted": "maybe"}, error(500)])
def test_an_unusable_second_look_keeps_the_finding(reviewer, model, answer):
    model.second_look = answer
    assert (reviewer.review(CODE, quoting(None)).verdict, len(model.second_looks)) == ("fail", 1)


@pytest.mark.parametrize(("setting", "left"), [("blocking", 1), ("all", 0), ("off", 2)])
def test_the_setting_chooses_which_findings_get_a_second_look(reviewer, model, setting, left):
    reviewer.settings, model.second_look = {"second_look": setting}, REFUTED
    both = quoting(None), remark("app.js", 20, "Rename this.", "warning")
    assert len(reviewer.review(CODE, *both).findings) == left


def test_checks_and_open_blockers_get_no_second_look(reviewer, model):
    reviewer.review(CODE | {"a.py": "print(missing)\n"}, quoting(None))
    reviewer.review(CODE | {"a.py": "print(missing)\n", "b.js": "f();\n"}, quoting(None))
    assert len(model.second_looks) == 1


LEAKS = "The handle leaks when parsing throws."
UNLOCKED = "The handle is shared when parsing throws, with no lock."
MERGING = remark("app.js", 10, LEAKS, "critical"), remark("app.js", 10, UNLOCKED)


def test_like_remarks_on_one_line_merge_and_get_one_second_look(reviewer, model):
    result = reviewer.review(CODE, *MERGING)
    assert ([each.reason for each in result.suppressed], len(model.second_looks)) == (
        ["duplicate"],
        1,
    )


def test_a_remark_merged_into_a_refuted_one_gets_its_own_turn(reviewer, model):
    model.second_look = lambda prompt: {"refuted": LEAKS in prompt, "reason": ""}
    result = reviewer.review(CODE, *MERGING, remark("app.js", 10, UNLOCKED, "info"))
    assert (result.verdict, [each.description for each in result.findings]) == ("fail", [UNLOCKED])
    assert [each.reason for each in result.suppressed] == ["refuted", "duplicate"]


def test_a_refuted_claim_does_not_return_as_its_milder_repeat(reviewer, model):
    model.second_look = REFUTED
    result = reviewer.review(CODE, MERGING[0], remark("app.js", 10, LEAKS, "warning"))
    assert [each.reason for each in result.suppressed] == ["refuted", "refuted"]


def test_repeats_share_the_reviews_ten_second_looks(reviewer, model):
    model.second_look = REFUTED
    result = reviewer.review(CODE, *[MERGING[0]] * 15)
    assert (len(model.second_looks), len(result.findings)) == (10, 1)
