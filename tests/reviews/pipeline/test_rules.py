from dataclasses import replace

from agnus.config import ReviewSettings
from reviews.context.standards import own_rules
from reviews.core.finding import Reason, Suppressed
from reviews.core.result import RuleUse
from rules.library import PATTERNS, library
from rules.values import RuleContent, Standard
from rules.vault import load_folder
from tests.support.repository import TextTree
from tests.support.reviewer import remark

CODE = {"src/a.py": "a = 1\nb = 2\n", "docs/b.py": "c = 3\n"}
NAMES = RuleContent(statement="Name things well.", severity="error", scope=["src/"])
RULES = [
    Standard(id="names", version="3", content=NAMES),
    Standard(id="sql", version="1", content=RuleContent(statement="No stars.", scope=["*.sql"])),
]


class DismissesAll:
    def estimates(self, remarks, vectors):
        return {}

    def has_examples(self):
        return False

    def dismissed(self, findings, vectors):
        return [Suppressed(finding=each, reason=Reason.DUPLICATE, detail="") for each in findings]


def test_only_rules_in_scope_reach_the_prompt_and_the_receipt(reviewer, model):
    result = reviewer.review(CODE, standards=RULES)
    assert "names: Name things well." in model.prompts[0]
    assert "No stars" not in model.prompts[0]
    assert result.receipt.rules == (RuleUse(id="names", version="3"),)


def test_a_finding_is_held_to_the_rule_that_it_cites(reviewer):
    result = reviewer.review(
        CODE,
        remark("src/a.py", 1, "A poor name.", "info", rule_id="[Names]"),
        remark("src/a.py", 2, "Off by one.", "warning", rule_id="made-up"),
        remark("docs/b.py", 1, "Too short.", rule_id="names"),
        standards=RULES,
    )
    assert [(f.rule_id, f.severity) for f in result.findings] == [
        ("names", "error"),
        (None, "warning"),
    ]
    assert [each.reason for each in result.suppressed] == [Reason.OUT_OF_SCOPE]


def test_dismissals_never_hide_a_curated_rule(reviewer):
    cited = remark("src/a.py", 1, "A poor name.", rule_id="names")
    remarks = cited, remark("src/a.py", 2, "Off.", "warning")
    result = reviewer.review(CODE, *remarks, standards=RULES, experience=DismissesAll())
    assert [each.rule_id for each in result.findings] == ["names"]


def test_a_mistyped_built_in_is_reported_and_the_others_hold():
    settings = ReviewSettings(
        rules={"enable": ["ts-as-any"], "disable": ["js-evil", "js-debugger"]}
    )
    own = own_rules(TextTree({}), settings)
    on = {each.id for each in own.built_in}
    assert ("agnus/ts-as-any" in on, "agnus/js-debugger" in on) == (True, False)
    assert own.problems[0].startswith("rules.disable: There is no built-in rule 'js-evil'")


def test_the_built_in_rules_are_what_a_vault_reads_from_their_files():
    checked = load_folder(PATTERNS).standards
    assert library() == tuple(
        replace(s, id=f"agnus/{s.id}", curated=False, path="") for s in checked
    )
