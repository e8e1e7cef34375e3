import pytest

from reviews.analysers import javascript
from reviews.analysers.javascript import RULES, check_javascript
from reviews.analysers.violations import AnalyserFailed, Analysis
from tests.support.repository import change_between

BUG = "const total = 1;\ntotal = 2;\n"
EXAMPLES = {
    "constructor-super": "class A extends B { constructor() {} }",
    "for-direction": "for (let i = 0; i < 9; i--) {}",
    "getter-return": "class A { get a() {} }",
    "jsx-no-duplicate-props": "<a b='1' b='2' />",
    "no-async-promise-executor": "new Promise(async () => {})",
    "no-class-assign": "class A {}; A = 1",
    "no-compare-neg-zero": "a === -0",
    "no-const-assign": "const a = 1; a = 2",
    "no-dupe-args": "function f(a, a) {}",
    "no-dupe-class-members": "class A { a() {} a() {} }",
    "no-dupe-else-if": "if (a) {} else if (a) {}",
    "no-dupe-keys": "f({ a: 1, a: 2 })",
    "no-duplicate-case": "switch (a) { case 1: break; case 1: break }",
    "no-empty-character-class": "f(/a[]/)",
    "no-import-assign": "import a from 'a'; a = 1",
    "no-invalid-regexp": "new RegExp('(')",
    "no-new-symbol": "new Symbol()",
    "no-non-null-asserted-optional-chain": "f(a?.b!)",
    "no-obj-calls": "JSON()",
    "no-self-assign": "a = a",
    "no-setter-return": "class A { set a(b) { return b } }",
    "no-this-before-super": "class A extends B { constructor() { this.a = 1; super() } }",
    "no-unreachable": "function f() { return; g() }",
    "no-unsafe-finally": "function f() { try {} finally { return 1 } }",
    "no-unsafe-negation": "f(!a in b)",
    "use-isnan": "a === NaN",
}


def check(before, after):
    return check_javascript(change_between(before, after))


def found(before, after, path="a.js"):
    analysis = check({} if before is None else {path: before}, {path: after})
    return [(finding.rule_id, finding.line) for finding in analysis.findings]


def test_every_rule_finds_its_bug():
    analysis = check({}, {f"{code}.tsx": f"{text}\n" for code, text in EXAMPLES.items()})
    fired = {f.rule_id for f in analysis.findings if f.file == f"{f.rule_id}.tsx"}
    assert fired == set(RULES) - {"no-undef"}


@pytest.mark.parametrize("path", ["a.mjs", "a.cjs", "A.TS", "a.mts", "-é [id]/@x.jsx"])
def test_assigning_to_a_constant_is_an_error(path):
    (finding,) = check({}, {path: BUG}).findings
    assert (finding.file, finding.line, finding.severity) == (path, 2, "error")
    assert (finding.source, finding.rule_id) == ("static", "no-const-assign")


def test_an_old_bug_is_not_reported():
    assert found(BUG, f"f();\n{BUG}f(1 === -0);\n") == [("no-compare-neg-zero", 4)]


def test_a_removed_import_is_found_but_a_global_is_not():
    after = "load();\ndescribe('a');\n"
    assert found("import load from 'a';\nload();\n", after) == [("no-undef", 1)]


@pytest.mark.parametrize(
    "added", ["let a = ;\nf(", "if (a) {", "<<<<<<< HEAD\n=======", "() => { await f(); };"]
)
def test_a_new_syntax_error_is_reported_once(added):
    assert found("f();\n", f"f();\n{added}\n") == [("invalid-syntax", 2)]


def test_windows_line_endings_change_nothing():
    assert found(None, "\ufeff" + BUG.replace("\n", "\r\n")) == [("no-const-assign", 2)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "export const A = () => <b>{1}</b>;\n"),
        ("a.js", "#!/usr/bin/env node\nif (!module.parent) return;\n"),
        ("a.ts", "const a = <T>(b: T) => <string>b;\n@Injectable() export class A {}\n"),
        ("a.d.ts", "export const a: number;\nexport class A { get b(): string; }\n"),
        ("a.js", "// eslint-disable-next-line use-isnan -- meant\nf(a === NaN);\n"),
        ("a.js", "f(a === NaN); // eslint-disable-line\n"),
    ],
)
def test_ordinary_code_passes(path, text):
    assert check({}, {path: text}) == Analysis(checked=(path,))


def test_a_comment_about_another_rule_hides_nothing():
    assert found(None, "f(a === NaN); // eslint-disable-line no-console\n") == [("use-isnan", 1)]


def test_flow_is_listed_as_foreign():
    analysis = check({}, {"a.js": "// @flow\nfunction f(a: number) {}\n"})
    assert analysis == Analysis(foreign=(("a.js", "it is written in Flow"),))


def test_the_projects_configuration_is_neither_read_nor_run(tmp_path):
    files = {
        "deno.json": '{"lint": {"plugins": ["./plugin.js"], "exclude": ["a.js"]}}',
        "plugin.js": f"Deno.writeTextFileSync('{tmp_path}/ran', '');\n",
        ".gitignore": "a.js\n",
        "a.js": BUG,
    }
    assert [finding.file for finding in check({}, files).findings] == ["a.js"]
    assert not (tmp_path / "ran").exists()


def test_a_crash_is_a_failure_but_only_when_javascript_changed(monkeypatch):
    monkeypatch.setattr(javascript, "executable", lambda _: "false")
    assert check({}, {"a.py": "a = 1\n"}) == Analysis()
    with pytest.raises(AnalyserFailed, match="exited with 1"):
        check({}, {"a.js": BUG})


def test_a_node_script_is_known_by_its_shebang():
    assert found(None, f"#!/usr/bin/env node\n{BUG}", "bin/tool") == [("no-const-assign", 3)]


def test_only_what_is_surely_broken_blocks():
    doubtful = {
        "page.js": "const rows = {{ rows|safe }};\n",
        "cli.js": "const <%= name %> = 1;\n",
        "typed.js": "import type { A } from './a';\n",
        "test/fixtures/a.js": "let a = ;\n",
        "throws.test.js": "const a = 1;\nexpect(() => { a = 2; }).toThrow();\n",
        "a.d.cts": "export = function f(): void;\n",
    }
    broken = {
        "style.jsx": "const a = <b style={{ c }} />; let d = ;\n",
        "templates/a.js": "let a = ;\n",
        "test/fixtures/a.test.js": "let a = ;\n",
        "b.test.js": "const a = 1;\nit('a', () => { a = 2; });\n",
    }
    analysis = check({}, doubtful | broken)
    blocks = {finding.file: finding.blocks for finding in analysis.findings}
    assert blocks == dict.fromkeys(doubtful, False) | dict.fromkeys(broken, True)
    assert [path for path, _ in analysis.foreign] == ["cli.js", "page.js", "typed.js"]
