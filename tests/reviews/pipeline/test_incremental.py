import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviews.core.coverage import Coverage
from reviews.core.marks import mark_lines
from tests.support.repository import change_between
from tests.support.reviewer import remark

LINES = [f"step{n}();\n" for n in range(1, 61)]
CODE = "".join(LINES)
LEAK = "The file handle leaks when parsing throws."
UNDEFINED = "def f():\n    return missing\n"


def ids(result):
    return [finding.id for finding in result.findings]


def test_a_push_sends_only_what_changed(reviewer, model):
    reviewer.review({"a.js": CODE, "b.js": "other();\n"})
    result = reviewer.review({"a.js": CODE.replace("step50", "altered"), "b.js": "other();\n"})
    assert "altered" in model.prompts[1]
    assert not any(old in model.prompts[1] for old in ("step1(", "step30(", "other("))
    assert result.receipt.files_unchanged == ("b.js",)


def test_a_rebase_costs_no_call_and_keeps_each_finding(reviewer, model):
    reviewer.base = {"a.js": CODE}
    first = reviewer.review({"a.js": CODE + "open();\n"}, remark("a.js", 61, LEAK))
    reviewer.base = {"a.js": "header();\n" * 3 + CODE.replace("step58", "upstream")}
    second = reviewer.review({"a.js": reviewer.base["a.js"] + "open();\n"})
    assert (len(model.requests), ids(second), second.verdict) == (1, ids(first), "fail")
    assert second.findings[0].line == 64
    assert second.findings[0].fingerprint == first.findings[0].fingerprint


def test_moving_an_added_line_is_a_change(reviewer, model):
    reviewer.base = {"a.js": CODE}
    reviewer.review({"a.js": CODE.replace("step10();\n", "step10();\nunlock();\n")})
    reviewer.review({"a.js": CODE.replace("step40();\n", "step40();\nunlock();\n")})
    assert "step40" in model.prompts[1]


def twin_functions(guarded=None, top=""):
    """Five functions with the same long body. One may get a line in its middle."""
    half = "  work();\n" * 6
    bodies = [half + "  unlock();\n" * (n == guarded) + half for n in range(5)]
    return {"a.js": top + "".join(f"function f{n}() {{\n{b}}}\n" for n, b in enumerate(bodies))}


@pytest.mark.parametrize("top", ["", "upstream();\n"], ids=["alone", "with a rebase"])
def test_a_move_between_identical_neighbours_is_a_change(reviewer, model, top):
    reviewer.base = twin_functions()
    first = reviewer.review(twin_functions(guarded=1))
    reviewer.base = twin_functions(top=top)
    second = reviewer.review(twin_functions(guarded=3, top=top))
    assert "unlock" in model.prompts[1]
    assert first.digest != second.digest


def test_a_rebase_that_adds_identical_neighbours_costs_no_call(reviewer, model):
    for top in ("", "  work();\n" * 12):
        reviewer.base = twin_functions(top=top)
        reviewer.review(twin_functions(guarded=1, top=top))
    assert len(model.requests) == 1


def test_a_move_within_a_long_new_file_is_sent_beside_an_edit(reviewer, model):
    lines = [f"step{n}();\n" for n in range(2100)]
    reviewer.review({"a.js": "".join(lines)})
    model.requests.clear()
    reviewer.review({"a.js": "".join(["edited();\n", *lines[1:500], *lines[501:], lines[500]])})
    assert ("step500(" in model.prompts[0], "step1000(" in model.prompts[0]) == (True, False)


def test_taking_a_line_out_again_is_a_change(reviewer, model):
    reviewer.review({"a.js": CODE})
    reviewer.review({"a.js": CODE.replace("step30();\n", "")})
    assert "step31" in model.prompts[1]


def test_a_reworded_repeat_keeps_the_findings_identity_and_words(reviewer):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    again = remark("a.js", 6, "If parsing fails, the handle is never closed.")
    second = reviewer.review({"a.js": "top();\n" + CODE}, again)
    assert [(f.id, f.line, f.description) for f in second.findings] == [(*ids(first), 6, LEAK)]


def test_another_bug_on_a_flagged_line_is_new(reviewer):
    reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    other = remark("a.js", 5, "User input reaches the shell unquoted.")
    result = reviewer.review({"a.js": CODE + "more();\n"}, other)
    assert len({finding.fingerprint for finding in result.findings}) == 2


def test_the_same_mistake_made_again_on_new_code_is_new(reviewer):
    reviewer.review({"a.js": CODE}, remark("a.js", 58, LEAK))
    result = reviewer.review({"a.js": CODE + "open();\n"}, remark("a.js", 61, LEAK))
    assert [finding.line for finding in result.findings] == [58, 61]


def test_a_blocker_that_the_model_merely_forgets_stays_open(reviewer, model):
    reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    result = reviewer.review({"a.js": CODE, "b.js": "other();\n"})
    assert LEAK in model.prompts[1]
    assert result.verdict == "fail"


def test_a_blocker_fixed_elsewhere_is_resolved(reviewer):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    result = reviewer.review({"a.js": CODE, "b.js": "closeAll();\n"}, fixed=["B1"])
    assert (result.verdict, [finding.id for finding in result.resolved]) == ("pass", ids(first))


def test_an_edited_blocker_is_resolved_unless_the_model_repeats_it(reviewer):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    kept = reviewer.review({"a.js": CODE.replace("step5(", "tried(")}, remark("a.js", 5, LEAK))
    assert ids(kept) == ids(first)
    assert reviewer.review({"a.js": CODE.replace("step5(", "closed(")}).verdict == "pass"


def test_an_edited_blocker_stays_open_while_the_model_is_down(reviewer, model):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    model.respond = lambda prompt: "no"
    edited = {"a.js": CODE.replace("step5(", "closed(")}
    down = reviewer.review(edited)
    assert (down.verdict, ids(down)) == ("incomplete", ids(first))
    model.reply()
    assert reviewer.review(edited).verdict == "pass"


def test_an_equal_line_elsewhere_does_not_keep_a_fixed_blocker_open(reviewer):
    twice = CODE.replace("step5(", "open(").replace("step40(", "open(")
    reviewer.review({"a.js": twice}, remark("a.js", 5, LEAK))
    assert reviewer.review({"a.js": twice.replace("open(", "safely(", 1)}).verdict == "pass"


def test_a_finding_follows_its_file_through_a_rename(reviewer):
    first = reviewer.review({"a.py": UNDEFINED})
    second = reviewer.review({"b.py": UNDEFINED})
    assert [(finding.id, finding.file) for finding in second.findings] == [(*ids(first), "b.py")]


def test_an_equal_mistake_added_above_is_the_new_one(reviewer):
    first = reviewer.review({"a.py": UNDEFINED})
    above = "def g():\n    return missing\n\n\nx = 1\ny = 2\n\n\n"
    second = reviewer.review({"a.py": above + UNDEFINED})
    assert [(f.line, f.id in ids(first)) for f in second.findings] == [(2, False), (10, True)]


def test_hundreds_of_findings_on_one_line_keep_their_ids(reviewer, monkeypatch):
    monkeypatch.setattr("reviews.pipeline.analyse.checks.MAX_OF_A_KIND_ON_A_LINE", 250)
    code = f"print({', '.join(f'name{n}' for n in range(250))})\n"
    first = reviewer.review({"a.py": code}, with_model=False)
    second = reviewer.review({"a.py": "x = 1\n" + code}, with_model=False)
    assert (len(first.findings), set(ids(second))) == (250, set(ids(first)))


def test_a_line_edited_without_fixing_it_keeps_its_finding(reviewer):
    first = reviewer.review({"a.py": UNDEFINED})
    assert ids(reviewer.review({"a.py": UNDEFINED.replace("missing", "missing + 1")})) == ids(first)


def test_a_check_finding_fixed_on_another_line_is_resolved_and_can_return(reviewer):
    first = reviewer.review({"a.py": UNDEFINED})
    assert reviewer.review({"a.py": "missing = 1\n" + UNDEFINED}).verdict == "pass"
    assert ids(reviewer.review({"a.py": UNDEFINED})) == ids(first)


def test_what_the_cap_held_back_does_not_trickle_out_on_later_pushes(reviewer):
    code = {"a.py": "".join(f"def f{n}(x=[]):\n    return x\n" for n in range(8))}
    first, second = reviewer.review(code), reviewer.review(code)
    assert (len(first.findings), ids(second), len(second.suppressed)) == (5, ids(first), 3)


def test_asking_again_shows_the_model_everything_and_repeats_nothing(reviewer, model):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK, "warning"))
    again = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK, "warning"), from_scratch=True)
    assert ("step60" in model.prompts[1], ids(again)) == (True, ids(first))


texts = st.lists(st.sampled_from([*LINES[:6], "\n"]), min_size=1, max_size=25).map("".join)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(texts, texts, texts)
def test_no_added_line_escapes_both_reviews(base, first, second):
    earlier, later = (
        change_between({"a": base}, {"a": head}).diff.files for head in (first, second)
    )
    coverage = Coverage(files={file.path: mark_lines(file, base).marks for file in earlier})
    seen = {line.text for file in earlier for line in file.lines() if line.kind == "+"}
    unseen = [coverage.unseen(mark_lines(file, base)) for file in later]
    shown = {line.text for file in unseen for line in file.lines()}
    assert {
        line.text for file in later for line in file.lines() if line.kind == "+"
    } <= seen | shown


def test_a_warning_that_becomes_a_blocker_is_news(reviewer):
    reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK, "warning"))
    worse = remark("a.js", 5, LEAK, "critical")
    assert reviewer.review({"a.js": CODE + "more();\n"}, worse).verdict == "fail"


def test_taking_back_a_fix_made_elsewhere_brings_the_blocker_back(reviewer):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))
    reviewer.review({"a.js": CODE, "b.js": "closeAll();\n"}, fixed=["B1"])
    assert ids(reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK))) == ids(first)


def test_another_secret_on_the_same_line_is_another_finding(reviewer):
    token = "ghp_" + "Zk3Qw8Lm2Xv7Rt5Yb9Nc4Hd6Jf1Gs0Pa8Ue"
    first, same, other = (reviewer.review({"a.js": f"f('{token}{end}');\n"}) for end in "AAB")
    assert ids(first) == ids(same) != ids(other)


def test_calling_a_flagged_file_generated_resolves_nothing(reviewer):
    reviewer.review({"a.py": UNDEFINED})
    assert reviewer.review({"a.py": "# @generated\n" + UNDEFINED}).verdict == "fail"


def test_a_message_that_names_a_line_survives_that_line_moving(reviewer):
    twice = "def f():\n    pass\n\n\ndef f():\n    pass\n"
    first = reviewer.review({"a.py": twice})
    assert ids(reviewer.review({"a.py": "x = 1\n" + twice})) == ids(first) != []


def test_an_edited_warning_stays_open_while_the_model_is_down(reviewer, model):
    first = reviewer.review({"a.js": CODE}, remark("a.js", 5, LEAK, "warning"))
    model.respond = lambda prompt: "no"
    assert ids(reviewer.review({"a.js": CODE.replace("step5(", "other(")})) == ids(first)
