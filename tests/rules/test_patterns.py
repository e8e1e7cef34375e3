import pytest

from agnus.diffs import change_from_diff, parse_diff, split_lines
from agnus.errors import BadInput
from rules.matches import Match, check_patterns, flaw_of
from rules.patterns.languages import LANGUAGES
from rules.relevance import for_prompt, prompt_size
from rules.values import RuleContent, Standard
from tests.rules.test_vault import vault_of
from tests.support.repository import change_between

PRINT = {"pattern": "print($$$)", "language": "python"}


def standard(statement="Log it", **fields):
    return Standard(id=statement, version="1", content=RuleContent(statement=statement, **fields))


def matches(content, path, text):
    """In a file that a change adds."""
    lines = split_lines(text)
    head = f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n"
    change = change_from_diff(parse_diff(head + "".join(f"+{line}\n" for line in lines)))
    rule = Standard(id="a", version="1", content=content.changed(status="active", scope=[]))
    return [match for _, _, match in check_patterns([rule], change)]


def lines(change, **fields):
    return [match.line for _, _, match in check_patterns([standard(**PRINT | fields)], change)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pattern": "print($A)"}, "needs a language"),
        (PRINT | {"language": "cobol"}, "Unknown language"),
        (PRINT | {"pattern": "print("}, "not a whole python"),
        (PRINT | {"pattern": "kind: nope"}, r"Kind `nope` is invalid\.$"),
        (PRINT | {"pattern": "kind: call\nhsa: {kind: string}"}, "unknown field `hsa`"),
        (PRINT | {"pattern": "kind: call\nutils: {a: {has: {matches: a}}}"}, "cannot use"),
        (PRINT | {"pattern": "$$$"}, r"variable `\$\$\$` is invalid"),
        ({"scope": ["src\\app"]}, "forward slashes"),
        ({"statement": " "}, "statement"),
        ({"rationale": "x" * 5001}, "at most 5000"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(fields, cause):
    with pytest.raises(BadInput, match=cause):
        RuleContent.checked({"statement": "Log it"} | fields)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_language_has_a_grammar(language):
    assert standard(pattern="regex: x", language=language.upper()).content.language == language


@pytest.mark.parametrize("scope", [["!tests/"], ["*.py", "!tests/"], ["!tests/", "*.py"]])
def test_an_exclusion_leaves_everything_else(scope):
    rule = standard(scope=scope).content
    assert (rule.covers("src/a.py"), rule.covers("src/tests/unit/a.py")) == (True, False)


def test_a_match_spans_its_lines_and_keeps_to_its_language():
    rule, code = standard(**PRINT).content, "# print(1)\nprint(\n  2)\n"
    assert (matches(rule, "a.py", code), matches(rule, "a.js", code)) == ([Match(2, 3)], [])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("print(1)\n", "print(2)\nprint(1)\n", [1]),
        ("print(1)\n", "print(1)\nprint(1)\n", [2]),
        ("print(1)\n", "if x:\n    print( 1 )\n", []),
        ("print(\n  1,\n)\n", "x = 1\nprint(\n  2,\n)\n", []),
    ],
)
def test_only_introduced_matches_count(before, after, expected):
    assert lines(change_between({"a.py": before}, {"a.py": after})) == expected


def test_hunks_are_checked_where_the_file_is_not_at_hand():
    start = "def f():\n" + "    x = 1\n" * 20 + "    print(0)\n"
    diff = change_between({"a.py": start}, {"a.py": f"{start}    print(x)\n"}).diff
    assert lines(change_from_diff(diff)) == [23]


def test_rules_out_of_scope_or_retired_are_not_checked():
    change = change_between({}, {"a.py": "print(1)\n"})
    found = lines(change, status="shadow"), lines(change, scope=["src/"])
    assert (*found, lines(change, status="retired")) == ([1], [], [])


def test_the_prompt_gets_the_most_relevant_rules_that_fit():
    files = change_between({}, {"shop/a.py": "def refundInvoice(): ...\n"}).diff.files
    best, severe = standard("Audit refunds of invoices"), standard("Be safe", severity="error")
    unfit = [standard(**PRINT), standard("Refund", scope=["web/"]), standard("A", status="draft")]
    rules = [*unfit, *(standard(f"Filler {n}") for n in range(5000)), severe, best]
    room = prompt_size(best) + prompt_size(severe)
    assert for_prompt(rules, files, room, room) == ([severe, best], [])
    assert for_prompt(rules, files, 0, 0) == ([], [severe])
    assert for_prompt(unfit, files, 10_000, 10_000) == ([], [])


@pytest.mark.parametrize(
    ("language", "pattern", "code"),
    [
        ("go", "fmt.Println($$$)", 'fmt.Println("a", 1)'),
        ("go", "time.Sleep($D)", "time.Sleep(time.Second)"),
        ("go", "any: [{pattern: errors.New($A)}]", 'return errors.New("a")'),
        ("go", "time.Duration", "var wait time.Duration"),
        ("c", "malloc($N)", "p = malloc(3)"),
        ("cpp", "std::exit($A)", "std::exit(1)"),
        ("css", "color: $A", "color: red;"),
    ],
)
def test_a_pattern_means_what_it_would_within_a_file(language, pattern, code):
    rule = standard(language=language, pattern=pattern, bad_examples=[code]).content
    start = {"go": "package a; func f() {", "css": "a {"}.get(language, "int main() {")
    text = f"{start}\n{code}{';' * (language in ('c', 'cpp'))}\n}}\n"
    assert (matches(rule, f"a.{language}", text), flaw_of(rule)) == ([Match(2, 2)], None)


def test_an_unclosed_bracket_is_a_flaw_unless_it_is_quoted():
    assert "bracket" in flaw_of(standard(language="go", pattern="fmt.Println($$$").content)
    assert not flaw_of(standard(language="go", pattern='fmt.Println("(")').content)


def test_a_rule_file_whose_pattern_misses_its_example_is_reported_and_loads():
    keys = "language: python\npattern: print($A)\nbad: ['print(1, 2)']"
    vault = vault_of({"a.md": f"---\n{keys}\n---\n# Log it\n"})
    assert "bad example 1" in vault.problems[0].message
    assert (len(vault.standards), vault.broken_paths) == (1, frozenset())
