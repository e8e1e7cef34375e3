"""One run of `deno lint` over many texts. It only parses them."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from deno import find_deno_bin  # type: ignore[import-untyped]

from reviews.analysers.analysis import AnalyserFailed
from reviews.analysers.javascript_rules import RULES
from reviews.analysers.process import Output, Tool
from reviews.analysers.violations import SYNTAX_ERROR, Module, Violation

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
    tool = Tool(name="deno lint", timeout=TIMEOUT_SECONDS, environment=_ENVIRONMENT)
    with tool.folder() as folder:
        # Under numbers, so that no file of the project can pass for configuration.
        names = [f"{index}{_suffix(module.path.lower())}" for index, module in enumerate(modules)]
        for name, module in zip(names, modules, strict=True):
            (folder / name).write_bytes(module.encoded())
        output = tool.run([find_deno_bin(), *_OPTIONS, *names], folder)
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
        yield index, _violation(modules[index], SYNTAX_ERROR, parsed[1], int(parsed[3]))
    for found in report["diagnostics"]:
        index = int(PurePosixPath(found["filename"]).name.partition(".")[0])
        line, column = (found["range"]["start"][key] for key in ("line", "col"))
        violation = _violation(modules[index], found["code"], found["message"], line, found["hint"])
        yield index, replace(violation, position=(line, column + 1))


def _violation(
    module: Module, code: str, message: str, line: int, advice: str | None = None
) -> Violation:
    line = min(line, len(module.lines))
    text = module.excerpt(line)
    return Violation(code=code, message=message, line=line, end_line=line, text=text, advice=advice)


def _is_disabled(violation: Violation, module: Module) -> bool:
    """Whether a comment meant for ESLint says that the line is deliberate."""
    for line in range(max(violation.line - 1, 1), violation.line + 1):
        comment = _DISABLED.search(module.lines[line - 1][-500:])
        if comment and bool(comment[1]) == (line < violation.line):
            codes = comment[2].partition("--")[0].replace(",", " ").split()
            if not codes or violation.code in codes:
                return violation.code != SYNTAX_ERROR
    return False
