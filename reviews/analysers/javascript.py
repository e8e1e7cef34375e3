"""`deno lint` on the JavaScript and TypeScript files of a change."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from agnus.diffs import Change
from agnus.vocabulary import Category, Severity
from reviews.analysers.baseline import Sighting
from reviews.analysers.doubts import Subject
from reviews.analysers.linter import Linter, by_suffix_or_shebang, lint
from reviews.analysers.process import Output, Tool
from reviews.analysers.programs import executable
from reviews.analysers.violations import SYNTAX_ERROR, AnalyserFailed, Analysis, Module, Violation

UNDEFINED = "no-undef"

# A branch that is never taken may be a mere leftover. These block on the strict scale alone.
_LATENT = "no-dupe-else-if no-duplicate-case"

# `eval` and `debugger` are left to the built-in patterns, or each would get two comments.
_GROUPS = {
    # The code throws, or cannot do what it says.
    (Severity.ERROR, Category.LOGIC): f"""
        {SYNTAX_ERROR} for-direction no-const-assign
        no-import-assign no-new-symbol no-obj-calls no-this-before-super no-unsafe-negation
        use-isnan
    """,
    # Usually a mistake, but working code can look like this.
    (Severity.WARNING, Category.LOGIC): f"""
        {_LATENT}
        {UNDEFINED} constructor-super getter-return jsx-no-duplicate-props no-async-promise-executor
        no-class-assign no-compare-neg-zero no-dupe-args no-dupe-class-members
        no-dupe-keys no-empty-character-class no-invalid-regexp no-self-assign no-setter-return
        no-unreachable no-unsafe-finally no-non-null-asserted-optional-chain
    """,
}
GRADES = {code: grade for grade, codes in _GROUPS.items() for code in codes.split()}
RULES = [code for code in GRADES if code != SYNTAX_ERROR]


def grade(code: str, *, strict: bool) -> tuple[Severity, Category]:
    return (Severity.ERROR, Category.LOGIC) if strict and code in _LATENT.split() else GRADES[code]


# One run of `deno lint` over many texts. It only parses them.
TIMEOUT_SECONDS = 60
SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_OPTIONS = ("lint", "--no-config", "--json", "--rules-tags=", f"--rules-include={','.join(RULES)}")
_ENVIRONMENT = {"DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"}
DECLARATIONS = re.compile(r"\.d(\.\w{1,20})?\.[cm]?ts$")
_PARSER_ERROR = re.compile(
    r"SyntaxError: (.*)\n(?:[ \d]*\|.*\n)*\s*at file:.*/(\d+)\.[a-z.]+:(\d+):\d+"
)
# The parser only warns of errors that it can read past. Its other warnings are about strict mode.
_ALWAYS_WRONG = ("Expected", "Unterminated", "Merge conflict", "await isn't allowed")
_DISABLED = re.compile(r"(?:es|ox)lint-disable-(next-)?line\b([\w@/, -]*)")


def run_deno_lint(modules: Sequence[Module]) -> list[list[Violation]]:
    """The violations of each module, in the order of their lines."""
    program = executable("deno")
    tool = Tool(name="deno lint", timeout=TIMEOUT_SECONDS, environment=_ENVIRONMENT)
    with tool.folder() as folder:
        # Under numbers, so that no file of the project can pass for configuration.
        names = [f"{index}{_suffix(module.path.lower())}" for index, module in enumerate(modules)]
        for name, module in zip(names, modules, strict=True):
            (folder / name).write_bytes(module.encoded())
        output = tool.run([program, *_OPTIONS, *names], folder)
    violations: list[list[Violation]] = [[] for _ in modules]
    try:
        for index, violation in _violations(output, modules):
            if not _is_disabled(violation, modules[index]):
                violations[index].append(violation)
    except (ValueError, LookupError) as error:
        raise AnalyserFailed(f"deno lint exited with {output.status}: {output.gist}") from error
    return [sorted(found, key=lambda violation: violation.line) for found in violations]


def _suffix(path: str) -> str:
    if DECLARATIONS.search(path):
        return ".d.ts"
    suffix = path.rpartition(".")[2] if path.endswith(SUFFIXES) else "js"
    return ".jsx" if suffix == "js" else f".{suffix}"  # React projects keep JSX in .js files


def _violations(output: Output, modules: Sequence[Module]) -> Iterator[tuple[int, Violation]]:
    report = json.loads(output.text)
    errors = [_PARSER_ERROR.match(error["message"]) for error in report["errors"]]
    warnings = [_PARSER_ERROR.match(text) for text in f"\n{output.errors}".split("\nwarn: ")]
    for parsed in (*errors, *(w for w in warnings if w and w[1].startswith(_ALWAYS_WRONG))):
        if not parsed:
            raise ValueError("A file could not be linted")
        index = int(parsed[2])
        yield index, modules[index].violation(SYNTAX_ERROR, parsed[1], int(parsed[3]))
    for found in report["diagnostics"]:
        index = int(PurePosixPath(found["filename"]).name.partition(".")[0])
        line, column = (found["range"]["start"][key] for key in ("line", "col"))
        violation = modules[index].violation(found["code"], found["message"], line)
        yield index, replace(violation, position=(line, column + 1), advice=found["hint"])


def _is_disabled(violation: Violation, module: Module) -> bool:
    """Whether a comment meant for ESLint says that the line is deliberate."""
    for line in range(max(violation.line - 1, 1), violation.line + 1):
        comment = _DISABLED.search(module.lines[line - 1][-500:])
        if comment and bool(comment[1]) == (line < violation.line):
            codes = comment[2].partition("--")[0].replace(",", " ").split()
            if not codes or violation.code in codes:
                return violation.code != SYNTAX_ERROR
    return False


FLOW = "it is written in Flow"

_FLOW_PRAGMA = re.compile(r"(//|\*) {0,9}@(no)?flow\b")
_FLOW_STATEMENT = re.compile(
    r"^((import|export) type(of)? |declare (var|function|class|module|type|export) |opaque type )",
    re.MULTILINE,
)
_ANNOTATION = re.compile(r"[\w)?]: *[\w?{\[(]|^(type|interface) \w")
_EXPECTS_AN_ERROR = re.compile(r"^[\w.]*\b(throws|rejects)\(|^expect\(.*\.(toThrow|throw)", re.S)


def other_language(module: Module) -> str | None:
    return FLOW if _FLOW_PRAGMA.search(module.text[:2000]) else None


def excuses(
    module: Module, errors: Sequence[Violation], parsed_before: bool, *, uses_flow: bool
) -> list[str | None]:
    """For each syntax error, the language in which it would be none."""
    is_typescript = module.path.lower().endswith(("ts", "tsx"))
    declares_types = not parsed_before and _FLOW_STATEMENT.search(module.text)
    looks_like_flow = declares_types or (uses_flow and _ANNOTATION.search(errors[0].text))
    return [FLOW if looks_like_flow and not is_typescript else None] * len(errors)


def doubt_about(subject: Subject, violation: Violation) -> str | None:
    if violation.code == SYNTAX_ERROR:
        if DECLARATIONS.search(subject.module.path) and not subject.parsed_before:
            return "declarations never run, and TypeScript reads them more loosely"
        return None
    calls = (node for node in subject.around(violation) if node.kind == "call_expression")
    if any(_EXPECTS_AN_ERROR.match(call.text) for call in calls):
        return "the code around it expects an error"
    return None


_SHEBANG = re.compile(r"#!.*[/ ]node(js)?(\s|$)")


def check_javascript(change: Change, *, strict: bool = False) -> Analysis:
    """Raises AnalyserFailed if the linter does not finish."""
    linter = Linter(
        applies_to=by_suffix_or_shebang(SUFFIXES, _SHEBANG),
        language=lambda path: "typescript" if path.lower().endswith("ts") else "tsx",
        run=run_deno_lint,
        grade=partial(grade, strict=strict),
        excuses=partial(excuses, uses_flow=change.before.read(".flowconfig") is not None),
        doubts=lambda subject: partial(doubt_about, subject),
        is_wanted=_is_wanted,
        other_language=other_language,
    )
    return lint(change, linter)


def _is_wanted(seen: Sighting) -> bool:
    # On a new line, an unknown name may be a global. On an old one, it has lost its definition.
    return seen.violation.code != UNDEFINED or seen.hunk is None
