"""Where a finding lands, when the model names its place loosely or in another file."""

import pytest

from tests.support.model import ruling
from tests.support.reviewer import remark

BASE = {
    "src/pay/a.js": "export function total(prices) {\n  return sum(prices);\n}\n",
    "src/mail/receipt.js": "greet();\nsend(total(lines) * 100);\n",
}
CHANGED = {"src/pay/a.js": "export function total(prices) {\n  return sum(prices) * 100;\n}\n"}
TWICE = "The receipt shows a hundred times the total."


@pytest.fixture
def placed(reviewer):
    reviewer.base = dict(BASE)

    def placed(file, line, files=CHANGED, **more):
        result = reviewer.review(files, remark(file, line, TWICE, **more))
        (finding,) = result.findings
        assert result.verdict == "fail"
        return finding

    return placed


@pytest.mark.parametrize(
    "path", ["a.js", "pay/A.js", "./src/pay/a.js", "b/src/pay/a.js", "src\\pay\\a.js:2", "x/a.js"]
)
def test_a_loosely_spelt_path_is_resolved(placed, path):
    finding = placed(path, 2)
    assert (finding.place, finding.inline) == ("src/pay/a.js:2", True)


def test_a_quote_decides_between_files_of_one_name(placed):
    files = CHANGED | {"src/tax/a.js": "export const rate = 1;\n"}
    assert placed("a.js", 2, files, evidence="return sum(prices) * 100;").file == "src/pay/a.js"


def test_a_path_that_cannot_be_resolved_goes_back_to_the_model(placed, model):
    model.second_look = ruling("confirm", file="src/pay/a.js", line=2)
    assert placed("payments.js", 2).place == "src/pay/a.js:2"


def test_a_fault_in_an_untouched_file_is_posted_on_its_cause(placed):
    finding = placed("src/mail/receipt.js", 2, related_file="src/pay/a.js", related_line=2)
    assert (finding.place, finding.inline) == ("src/pay/a.js:2", True)
    assert finding.related_place == "src/mail/receipt.js:2"


def test_with_no_changed_line_behind_it_it_goes_in_the_summary(placed):
    finding = placed("src/mail/receipt.js", 2)
    assert (finding.place, finding.inline) == ("src/mail/receipt.js:2", False)


def test_deleting_a_file_that_is_still_imported_can_block(placed, model):
    finding = placed("src/pay/a.js", 1, {"src/pay/a.js": None}, related_file="receipt.js")
    assert (finding.file, finding.related_file) == ("src/pay/a.js", "src/mail/receipt.js")
    assert "-export function total(prices) {" in model.prompts[0]


def test_a_link_to_an_ignored_or_invented_file_is_left_out(placed, reviewer):
    reviewer.settings = {"ignore": ["src/mail/"]}
    assert placed("src/pay/a.js", 2, related_file="src/mail/receipt.js").related_file == ""


def test_a_changed_file_is_meant_before_an_untouched_one_of_that_name(placed, reviewer):
    reviewer.base["a.js"] = "start();\nlisten();\n"
    assert placed("a.js", 2, evidence="return sum(prices);").file == "src/pay/a.js"


def test_a_blocker_in_an_ignored_file_is_posted_on_its_cause_alone(placed, reviewer):
    reviewer.settings = {"ignore": ["src/mail/"]}
    finding = placed("src/mail/receipt.js", 2, related_file="src/pay/a.js", related_line=2)
    assert (finding.place, finding.related_file) == ("src/pay/a.js:2", "")


def test_a_lowered_finding_that_still_has_no_place_is_dropped(reviewer, model):
    model.second_look = ruling("lower", severity="warning")
    result = reviewer.review(CHANGED, remark("nowhere.js", 1, TWICE, end_line=999_999))
    assert (result.findings, [each.reason for each in result.suppressed]) == ((), ["unknown_file"])


@pytest.mark.parametrize("path", ["src/pay/a.ts", "src/mail/receipt.js"])
def test_what_a_fix_breaks_elsewhere_blocks_a_later_round(reviewer, model, path):
    reviewer.base, model.second_look = BASE, ruling("confirm", file="src/pay/a.js", line=2)
    reviewer.review(CHANGED)
    fix = {"src/pay/a.js": CHANGED["src/pay/a.js"].replace("100", "1000")}
    result = reviewer.review(fix, remark(path, 2, TWICE), converging=True)
    assert [each.place for each in result.findings] == ["src/pay/a.js:2"]
