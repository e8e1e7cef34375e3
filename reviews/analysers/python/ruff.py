"""Ruff on the Python files of a change. Only what the change introduced is reported."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from agnus.diffs import Change
from reviews.analysers.baseline import Sighting
from reviews.analysers.linter import Linter, by_suffix_or_shebang, lint
from reviews.analysers.process import Output, Tool
from reviews.analysers.python.doubts import doubts_about, excuses
from reviews.analysers.python.names import UNDEFINED, name_in
from reviews.analysers.python.rules import TOO_NEW, default_codes, grade, is_default
from reviews.analysers.python.settings import PythonSettings
from reviews.analysers.violations import SYNTAX_ERROR, AnalyserFailed, Analysis, Module, Violation

TIMEOUT_SECONDS = 60
MAX_FIXED_CHARACTERS = 1000  # each fix holds a copy of the lines that it replaces
_OPTIONS = "check --isolated --no-cache --no-respect-gitignore --exit-zero --output-format=json"
_OLDEST, _NEWEST = (3, 7), (3, 15)  # of the versions of Python that ruff knows
_VERSION_ERROR = re.compile(r"\b(on|before|in) Python 3\.\d")
_SAFE_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
_program = cache(find_ruff_bin)


def run_ruff(
    modules: Sequence[Module],
    *,
    extend_select: Sequence[str],
    ignore: Sequence[str],
    target: Callable[[str], tuple[int, int] | None],
) -> list[list[Violation]]:
    """The violations of each module, in the order of their lines."""
    rules = [f"--select={','.join([*default_codes(ignore), *extend_select])}"]
    rules += [f"--ignore={code}" for code in ignore]
    versions = [_version(target(module.path)) for module in modules]
    by_folder = ", ".join(f'"{each}/**" = "{each}"' for each in sorted(set(versions)))
    rules += [f"--config=per-file-target-version = {{{by_folder}}}"]
    tool = Tool(name="ruff", timeout=TIMEOUT_SECONDS)
    with tool.folder() as folder:
        for index, module in enumerate(modules):
            _write(module, folder / versions[index] / f"m{index}")
        output = tool.run([_program(), *_OPTIONS.split(), *rules, "."], folder)
    violations: list[list[Violation]] = [[] for _ in modules]
    for report in _reports(output):
        index = int(Path(report["filename"]).parent.name.removeprefix("m"))
        violations[index].append(_violation(report, modules[index]))
    return [sorted(found, key=lambda violation: violation.line) for found in violations]


def _version(target: tuple[int, int] | None) -> str:
    return "py{}{}".format(*min(max(target or _NEWEST, _OLDEST), _NEWEST))


def _write(module: Module, folder: Path) -> None:
    # Some rules depend on the name, such as `__init__.py`. No other part of the path is used.
    name = module.path.rpartition("/")[2].lower()
    if not (_SAFE_NAME.fullmatch(name) and "." in name):
        name = "module.pyi" if name.endswith(".pyi") else "module.py"
    folder.mkdir(parents=True)
    (folder / name.replace(".pyw", ".py")).write_bytes(module.encoded())


def _reports(output: Output) -> list[dict[str, Any]]:
    if output.status:
        # Ruff quotes the whole list of selected codes, of which the repository wrote the last.
        errors = re.sub(r"invalid value '[^']*,", "invalid value '", output.errors)
        gist = replace(output, errors=errors).gist
        raise AnalyserFailed(f"ruff exited with {output.status}: {gist}")
    try:
        return list(json.loads(output.text))
    except ValueError as error:
        raise AnalyserFailed(f"ruff gave no report: {output.gist}") from error


def _violation(report: dict[str, Any], module: Module) -> Violation:
    line = module.line_at(report["location"]["row"])
    end = report["end_location"]
    end_line = max(line, module.line_at(end["row"] - (end["column"] == 1 < end["row"])))
    fix = report["fix"] or {}
    is_safe = fix.get("applicability") == "safe"
    code = report["code"] or SYNTAX_ERROR
    return Violation(
        code=TOO_NEW if code == SYNTAX_ERROR and _VERSION_ERROR.search(report["message"]) else code,
        message=report["message"],
        line=line,
        end_line=end_line,
        text=module.excerpt(line),
        position=(report["location"]["row"], report["location"]["column"]),
        advice=fix.get("message"),
        replacement=_fixed(module, line, end_line, fix["edits"]) if is_safe else None,
    )


def _fixed(module: Module, first: int, last: int, edits: list[dict[str, Any]]) -> str | None:
    """The flagged lines after ruff's edits, unless those reach other lines."""
    lines = module.lines[first - 1 : last]
    if sum(map(len, lines)) > MAX_FIXED_CHARACTERS:
        return None
    text = "\n".join(lines)
    if "\r" in text or module.line_at(last) != last:
        return None
    starts = dict(enumerate(accumulate((len(line) + 1 for line in lines[:-1]), initial=0), first))
    spans = []
    for edit in edits:
        ends = edit["location"], edit["end_location"]
        if any(end["row"] not in starts for end in ends):
            return None
        start, stop = (starts[end["row"]] + end["column"] - 1 for end in ends)
        spans.append((start, stop, edit["content"]))
    for start, stop, content in sorted(spans, reverse=True):
        text = text[:start] + content + text[stop:]
    return text


_SHEBANG = re.compile(r"#!.*\b((python|pypy)[\d.]*(\s|$)|uv run\b)")


def check_python(
    change: Change,
    *,
    extend_select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    strict: bool = False,
) -> Analysis:
    """Raises AnalyserFailed if ruff does not finish."""
    settings = PythonSettings(change.before)  # so that a change cannot excuse itself
    linter = Linter(
        applies_to=by_suffix_or_shebang((".py", ".pyi", ".pyw"), _SHEBANG),
        language=lambda _: "python",
        run=partial(run_ruff, extend_select=extend_select, ignore=ignore, target=settings.target),
        grade=partial(grade, strict=strict),
        excuses=excuses,
        doubts=lambda subject: doubts_about(subject, settings.target(subject.module.path)),
        is_wanted=partial(_is_wanted, settings),
        unsilenced=lambda text: re.sub("noqa", "note", text, flags=re.IGNORECASE),
    )
    return lint(change, linter)


def _is_wanted(settings: PythonSettings, seen: Sighting) -> bool:
    code = seen.violation.code
    if code == UNDEFINED and settings.is_builtin(seen.path, name_in(seen.violation)):
        return False
    return not (is_default(code) and settings.ignores(seen.path, code))
