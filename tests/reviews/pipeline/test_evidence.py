import pytest

from tests.support.model import calling, error, may_call, ruling, search, tool_results
from tests.support.reviewer import remark

CODE = {"app.js": "".join(f"step{n}('item');\n" for n in range(1, 41))}
REFUTED = ruling("refute", "Line 2 checks for that.")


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
def test_an_invented_quote_suppresses_a_warning(reviewer, model, quote):
    result = reviewer.review(CODE, quoting(quote, severity="warning"))
    assert (result.findings, model.second_looks) == ((), [])
    assert [each.reason for each in result.suppressed] == ["quote_not_found"]


def test_a_blocker_with_an_invented_quote_goes_back_to_the_model(reviewer, model):
    reviewer.settings, model.second_look = {"second_look": "off"}, ruling("confirm", line=12)
    (finding,) = reviewer.review(CODE, quoting("open(path);")).findings
    assert (finding.blocks, finding.line, finding.evidence) == (True, 12, None)
    assert "Its place is in doubt" in str(model.second_looks)


def test_a_quote_from_elsewhere_in_the_repository_stands(reviewer):
    reviewer.base = {"lib/caller.js": "open(path);\n"}
    assert len(reviewer.review(CODE, quoting("open(path);", severity="warning")).findings) == 1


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


@pytest.mark.parametrize(
    "answer", ["I am not sure.", ruling("maybe"), {"verdicts": []}, error(401)]
)
def test_an_unusable_second_look_keeps_the_finding(reviewer, model, answer):
    model.second_look = answer
    result = reviewer.review(CODE, quoting(None))
    assert result.verdict == "fail"
    assert [each.verdict for each in result.receipt.second_opinions] == ["unchecked"]


@pytest.mark.parametrize(
    ("named", "severity"), [("warning", "warning"), (None, "warning"), ("critical", "error")]
)
def test_a_second_look_can_lower_a_blocker_but_never_raise_it(reviewer, model, named, severity):
    model.second_look = ruling("lower", severity=named)
    assert [each.severity for each in reviewer.review(CODE, quoting(None)).findings] == [severity]


def test_one_fresh_conversation_with_tools_checks_all_blockers(reviewer, model):
    reviewer.base = {"lib/caller.js": "open(path);\n"}
    model.second_look = lambda prompt: (
        {"verdicts": [{"id": "F2", "verdict": "refute"}]}
        if "lib/caller.js" in prompt
        else calling(search("open"))
    )
    result = reviewer.review(CODE, quoting(None), remark("app.js", 30, "Nobody opens it."))
    assert [each.line for each in result.findings] == [10]
    first, second = model.second_looks
    assert (may_call(first), len(first["messages"]), len(tool_results(second))) == (True, 2, 1)


@pytest.mark.parametrize(
    ("severity", "confidence", "verdict"),
    [("critical", 0.5, "fail"), ("critical", 0.4, "pass"), ("error", 0.5, "pass")],
)
def test_an_unsure_critical_finding_is_checked_and_not_hidden(
    reviewer, model, severity, confidence, verdict
):
    reviewer.settings = {"second_look": "off"}
    result = reviewer.review(CODE, quoting(None, severity=severity, confidence=confidence))
    assert (result.verdict, bool(model.second_looks)) == (verdict, verdict == "fail")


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
    model.second_look = {"verdicts": [{"id": "F1", "verdict": "refute"}]}
    result = reviewer.review(CODE, *MERGING, remark("app.js", 10, UNLOCKED, "info"))
    assert (result.verdict, [each.description for each in result.findings]) == ("fail", [UNLOCKED])
    assert [each.reason for each in result.suppressed] == ["refuted", "duplicate"]


def test_a_refuted_claim_does_not_return_as_its_milder_repeat(reviewer, model):
    model.second_look = REFUTED
    result = reviewer.review(CODE, MERGING[0], remark("app.js", 10, LEAKS, "warning"))
    assert [each.reason for each in result.suppressed] == ["refuted", "refuted"]


def test_blockers_past_the_second_looks_limit_stand(reviewer, model):
    model.second_look = REFUTED
    result = reviewer.review(CODE, *[MERGING[0]] * 55)
    assert (len(model.second_looks), len(result.findings)) == (1, 1)
