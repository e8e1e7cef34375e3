"""ShellCheck on the shell scripts of a change."""

import json
import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agnus.diffs import Change
from agnus.vocabulary import Category, Severity
from reviews.analysers import templates
from reviews.analysers.doubts import Subject
from reviews.analysers.linter import Linter, by_suffix_or_shebang, is_on_a_changed_line, lint
from reviews.analysers.process import Tool
from reviews.analysers.programs import executable
from reviews.analysers.violations import SYNTAX_ERROR, AnalyserFailed, Analysis, Module, Violation

_SPACED_ASSIGNMENT = "SC2283"

# Advice on quoting, unused variables and `cd` is left out: most working scripts would draw some.
_GROUPS = {
    (Severity.ERROR, Category.LOGIC): (
        SYNTAX_ERROR,
        "SC1020",  # [ -f a]
        "SC2077",  # [ $a=b ], which is always true
        "SC2281",  # $a=b
        _SPACED_ASSIGNMENT,  # a = b
    ),
    (Severity.WARNING, Category.LOGIC): (
        "SC1035",  # [-f a ]
        "SC1039",  # an indented end of a here document
        "SC1110",  # typographic quotes
        "SC2070",  # [ -n $a ], which is true when it is empty
        "SC2072",  # decimals in a comparison
        "SC2078",  # [ a ], without the $
        "SC2105",  # break outside a loop
        "SC2115",  # rm -r "$a/"*
        "SC2146",  # find -o with an action that covers only the last test
        "SC2157",  # [ -z "a" ], without the $
        "SC2168",  # local outside a function
        "SC2193",  # a comparison that is never equal
        "SC2217",  # input for a command that reads none
        "SC3001",  # <(a), [[ ]], <<< and arrays under #!/bin/sh
        "SC3010",
        "SC3011",
        "SC3030",
    ),
    (Severity.WARNING, Category.SECURITY): ("SC2156",),  # find -exec sh -c '{}'
}
GRADES = {code: grade for grade, codes in _GROUPS.items() for code in codes}

TIMEOUT_SECONDS = 60
MAX_CHARACTERS = 300_000  # ShellCheck takes about a second for each 100,000
_OPTIONS = ("--norc", "--extended-analysis=false", "--severity=warning", "--format=json1")
_GAVE_UP = ("SC1070", "SC1072", "SC1088", "SC1089")
_EXPLAINS_GIVING_UP = ("SC1020", "SC1035", "SC1039")
_BASH_ERROR = re.compile(r"line (\d+): (?!warning)(?:syntax error(?::| near) )?(.*)")


def run_shellcheck(modules: Sequence[Module]) -> list[list[Violation]]:
    """The violations of each module, in the order of their lines."""
    program = executable("shellcheck")
    tool = Tool(name="ShellCheck", timeout=TIMEOUT_SECONDS)
    # It follows a `source` of any file on its command line, so no script may guess a name.
    secret = secrets.token_hex(8)
    named = {f"{secret}-{index}": module for index, module in enumerate(modules)}
    found: dict[str, list[Violation]] = {name: [] for name in named}
    with tool.folder() as folder:
        for name, module in named.items():
            (folder / name).write_bytes(b"" if other_language(module) else module.encoded())
        output = tool.run([program, *_OPTIONS, *named], folder)
        try:
            for each in json.loads(output.text)["comments"]:
                name, code = each["file"], f"SC{each['code']}"
                found[name].append(named[name].violation(code, each["message"], each["line"]))
        except (ValueError, LookupError) as error:
            raise AnalyserFailed(
                f"ShellCheck exited with {output.status}: {output.gist}"
            ) from error
        return [_kept(named[name], found[name], tool, folder / name) for name in named]


def _kept(module: Module, found: list[Violation], tool: Tool, file: Path) -> list[Violation]:
    kept = {(each.line, each.code): each for each in found if _is_worth_saying(module, each)}
    if stop := next((each for each in found if each.code in _GAVE_UP), None):
        if error := _error_of_bash(module, tool, file):
            return [error]
        if not any(code in _EXPLAINS_GIVING_UP for _, code in kept):
            return [replace(stop, code=SYNTAX_ERROR, minor=True)]
    return [kept[key] for key in sorted(kept)]


def _error_of_bash(module: Module, tool: Tool, file: Path) -> Violation | None:
    """ShellCheck also gives up on some valid scripts. With -n, bash only parses."""
    if not shutil.which("bash"):
        return None
    output = tool.run(["bash", "--norc", "-O", "extglob", "-n", file.name], file.parent)
    said = _BASH_ERROR.search(output.errors) if output.status else None
    return module.violation(SYNTAX_ERROR, said[2][:200], int(said[1])) if said else None


def _is_worth_saying(module: Module, violation: Violation) -> bool:
    if violation.code not in GRADES or _PLACEHOLDER.search(violation.text):
        return False
    if violation.code == _SPACED_ASSIGNMENT:
        # `tr = :` is a command. A name that the script reads elsewhere was meant as a variable.
        name = re.match(r"([A-Za-z_]\w*) +=", violation.text)
        return bool(name and re.search(rf"\$\{{?{name[1]}\b", module.text))
    return True


_SHEBANG = re.compile(r"#!.*[/ ](ba|da|k)?sh(\s|$)")
_KORN = re.compile(r"#!.*[/ ]ksh")
# Of Jinja and Go, ERB, Terraform, autoconf, and sed.
_PLACEHOLDER = re.compile(r"\{\{|\{%|<%|%\{|\$\$\{|@\w+@|%%\w+%%|\b__[A-Z_]+__\b")
# As in the launchers that pip writes, which are Python from there on.
_HANDS_ITSELF_OVER = re.compile(r"""['"]{0,3}exec['"]? .*\$\{?0\b""")
_LEAVES = re.compile(r"(exit\b|exec +[^\d<>&{ ])")


def other_language(module: Module) -> str | None:
    first = module.lines[0][:200]
    names_another = first.startswith(("#!", "#compdef", "#autoload")) and not _SHEBANG.match(first)
    if names_another or any(map(_HANDS_ITSELF_OVER.match, module.lines[:10])):
        return "it is written for another interpreter"
    if len(module.text) > MAX_CHARACTERS:
        return f"it has over {MAX_CHARACTERS:,} characters"
    return None


def excuses(module: Module, errors: Sequence[Violation], parsed_before: bool) -> list[str | None]:
    return [_excuse(module, error, parsed_before) for error in errors]


def _excuse(module: Module, error: Violation, parsed_before: bool) -> str | None:
    if error.minor or _KORN.match(module.lines[0]):
        return "ShellCheck cannot parse it, but it may be valid"
    if parsed_before:
        return None
    if any(map(templates.has_tag, module.lines)) or _PLACEHOLDER.search(error.text):
        return templates.TEMPLATE
    # As in an installer with a payload. A block left open may be one that the shell reaches.
    is_left_open = "end of file" in error.message
    if not is_left_open and any(map(_LEAVES.match, module.lines[: error.line - 1])):
        return "the shell leaves it before the part that does not parse"
    return None


def doubt_about(subject: Subject, violation: Violation) -> str | None:
    is_unknown = not (subject.parsed_before or _SHEBANG.match(subject.module.lines[0]))
    if violation.code == SYNTAX_ERROR and is_unknown:
        return "no shebang says which shell reads it"
    return None


def check_shell(change: Change) -> Analysis:
    """Raises AnalyserFailed if the linter does not finish."""
    linter = Linter(
        applies_to=by_suffix_or_shebang((".sh", ".bash"), _SHEBANG),
        language=lambda _: "bash",
        run=run_shellcheck,
        grade=GRADES.__getitem__,
        excuses=excuses,
        doubts=lambda subject: partial(doubt_about, subject),
        is_wanted=is_on_a_changed_line,
        other_language=other_language,
        forgives_old_errors=True,
    )
    analysis = lint(change, linter)
    foreign = dict(analysis.foreign)
    return replace(analysis, findings=tuple(f for f in analysis.findings if f.file not in foreign))
