import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agnus.diffs import TextTree
from rules.values import RuleContent
from rules.vault import FOLDER, load_folder, load_vault, patch_for, rule_file
from tests.support.repository import GitRepository

RULE = """---
severity: error
scope: ["*.py", "!tests/"]
lang: python
pattern:
  kind: call
  regex: ^print
bad: print(x)
---
# Log it

Printed text is lost.

Good:
```python
log.info(x)
```
"""
PAGE = """# Standards

- [Security](#security)

## Security

- Never log
  tokens.
  - Why: logs are shared.
  - Bad: `log(token)`
- Escape output.

```js
// bad
el.innerHTML = x;
// good
el.textContent = x;
```

## Naming

Never:

- Use one-letter names.

## References

- The team's wiki"""


def vault_of(files):
    return load_vault(TextTree({f"{FOLDER}/{name}": text for name, text in files.items()}))


def contents(vault):
    return {standard.id: standard.content for standard in vault.standards}


def test_a_file_with_front_matter_is_one_rule():
    assert contents(vault_of({"No Print.md": RULE})) == {
        "no-print": RuleContent(
            statement="Log it",
            rationale="Printed text is lost.",
            severity="error",
            scope=["*.py", "!tests/"],
            language="python",
            pattern="kind: call\nregex: ^print",
            bad_examples=["print(x)"],
            good_examples=["log.info(x)"],
        )
    }


def test_each_bullet_of_a_page_is_a_rule():
    security = {"category": "security", "tags": ["security"]}
    assert contents(vault_of({"page.md": PAGE})) == {
        "never-log-tokens": RuleContent(
            statement="Never log tokens.",
            rationale="logs are shared.",
            bad_examples=["log(token)"],
            **security,
        ),
        "escape-output": RuleContent(
            statement="Escape output.",
            bad_examples=["el.innerHTML = x;"],
            good_examples=["el.textContent = x;"],
            **security,
        ),
        "never-use-one-letter-names": RuleContent(
            statement="Never: Use one-letter names.", tags=["naming"]
        ),
    }


def test_a_pages_front_matter_holds_for_all_its_rules():
    vault = vault_of({"page.md": f"---\ntitle: Ours\nscope: src/\n---\n{PAGE}"})
    assert [each.content.scope for each in vault.standards] == [("src/",)] * 3


def test_files_as_people_save_them_give_the_same_rules(tmp_path):
    shouted = RULE.replace("severity: error", "Severity: ERROR").replace("python", "Python")
    files = {"A.MD": shouted, "page.Md": PAGE.replace("## Security", "## SECURITY")}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert contents(load_folder(tmp_path)) == contents(vault_of({"a.md": RULE, "page.md": PAGE}))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (RULE.replace("error", "grave"), "line 2: severity"),
        (RULE.replace("call", "nope"), "line 5: pattern"),
        (RULE.replace("bad:", "bda:"), "line 8: bda: Unknown key"),
        ("---\nstatement: x\n", "line 1: The front matter is never closed"),
        ("\n- caf\ufffd", "line 2: This is not plain text. Save the file as UTF-8"),
        ("- a <!-- id: \ud800 -->", "line 1: This is not plain text"),
        ("", "line 1: There is no rule here"),
        ("Only prose.", "line 1: There is no rule here"),
    ],
)
def test_a_broken_file_is_reported_and_the_others_load(text, problem):
    vault = vault_of({"bad.md": text, "good.md": RULE})
    assert list(contents(vault)) == ["good"]
    assert str(vault.problems[0]).startswith(f"{FOLDER}/bad.md, {problem}")


def test_one_file_cannot_take_the_vault_past_its_limit(monkeypatch):
    monkeypatch.setattr("rules.vault.loader.MAX_RULES", 3)
    vault = vault_of({"a.md": RULE, "b.md": PAGE, "c.md": RULE})
    assert (list(contents(vault)), len(vault.broken_paths)) == (["a"], 2)
    assert "3 rules" in vault.problems[0].message


def test_named_paths_load_and_a_mistyped_one_is_reported():
    tree = TextTree({"docs/Style.md": "- Be brief.", "docs/old.md": "- Be long."})
    vault = load_vault(tree, ["docs/", "!old.md", "dcos/*.md"])
    assert (list(contents(vault)), vault.problems[0].path) == (["be-brief"], "dcos/*.md")


def test_files_of_one_name_keep_both_rules():
    assert len(vault_of({"a/x.md": RULE, "b/x.md": RULE.replace("Log", "Say")}).standards) == 2


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("a -:#'\"\n\r\t\0\x85\xa0\u2028\ufffd\ufeffé.") | st.text())
def test_a_written_rule_reads_back_the_same(text):
    rule = RuleContent(statement=f"{text}.", rationale=text, good_examples=[text, "---\n  x"])
    assert contents(vault_of({"a.md": rule_file("b", rule)})) == {"b": rule}


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(
    ("text", "key", "edit", "files"),
    [
        (RULE, "our-rules", {"severity": "info"}, 1),
        (PAGE, "never-log-tokens", {"statement": "Mask tokens."}, 1),
        ("- Be brief.\n- Be kind.\n", "be-brief", {"statement": "Be short."}, 1),
        ("- Be brief.\n- Be kind.\n", "be-brief", {"scope": ["web/"]}, 2),
        (PAGE, "escape-output", {"scope": ["web/"]}, 2),
        (PAGE, "never-use-one-letter-names", {"status": "retired"}, 2),
    ],
)
def test_git_applies_a_patch_that_changes_one_rule(tmp_path, text, key, edit, files, mark, ending):
    checkout, path, text = (
        GitRepository(tmp_path),
        f"{FOLDER}/our rules.md",
        mark + text.replace("\n", ending),
    )
    checkout.write({path: text})
    expected = contents(load_folder(tmp_path))
    expected[key] = expected[key].changed(**edit)
    checkout.write({"change.patch": patch_for(path, text, key, expected[key])})
    checkout.git("apply", "change.patch")
    assert contents(load_folder(tmp_path)) == expected
    assert len(list((tmp_path / FOLDER).iterdir())) == files
