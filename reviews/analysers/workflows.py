"""actionlint on the GitHub workflows and composite actions of a change."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import yaml

from agnus.diffs import Change
from agnus.vocabulary import Category, Severity
from reviews.analysers.doubts import Doubt, Subject
from reviews.analysers.linter import Linter, is_on_a_changed_line, lint
from reviews.analysers.process import Tool
from reviews.analysers.programs import executable
from reviews.analysers.violations import SYNTAX_ERROR, AnalyserFailed, Analysis, Module, Violation

INJECTION = "script-injection"
BAD_EXPRESSION = "invalid-expression"

_BROKEN, _SUSPECT = (Severity.ERROR, Category.LOGIC), (Severity.WARNING, Category.LOGIC)
# actionlint has no codes, so these are ours: a grade, and how its kind and message start.
# Forges add keys, events and contexts faster than it learns them, so those can only warn.
_CHECKS = {
    INJECTION: ((Severity.ERROR, Category.SECURITY), r"expression: .* potentially untrusted"),
    SYNTAX_ERROR: (_BROKEN, r"syntax-check: could not parse as YAML"),
    BAD_EXPRESSION: (
        _BROKEN,
        r"expression: (got unexpected|unexpected (EOF|end of input|token)|parser did not reach)",
    ),
    "duplicate-key": (_BROKEN, r"syntax-check: key .* is duplicated"),
    "duplicate-step-id": (_BROKEN, r"id: step ID .* duplicates"),
    "invalid-needs": (_BROKEN, r"job-needs: (job .* which does not exist|cyclic dependencies)"),
    "unknown-key": (_SUSPECT, r"syntax-check: unexpected key"),
    "missing-key": (_SUSPECT, r'syntax-check: ("(runs-on|steps)" section is missing|step must)'),
    "unknown-property": (_SUSPECT, r"expression: property .* is not defined"),
    "misplaced-context": (_SUSPECT, r"expression: context .* is not allowed here"),
    "constant-condition": (_SUSPECT, r"if-cond: .* always evaluated to true"),
    "invalid-schedule": (_SUSPECT, r"events: invalid CRON"),
}
GRADES = {code: grade for code, (grade, _) in _CHECKS.items()}

TIMEOUT_SECONDS = 60
MAX_CHARACTERS = 200_000
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_ACTION = re.compile(r"(.*/)?action\.ya?ml")
_COMPOSITE = re.compile(r"using: *[\"']?composite")
# An empty name turns off a program that actionlint would otherwise look for and run.
_OPTIONS = ("-shellcheck=", "-pyflakes=", "-config-file=settings", "-format={{json .}}")
_EXPRESSION = re.compile(r"\$\{\{((?:'[^']*'|[^'}]){1,2000}?)\}\}")
_QUOTED = re.compile(r'"([^"]+)"')
_PROBE = ["on: push", "jobs:", " a:", "  runs-on: ubuntu-latest", "  steps:", "  - run: a"]


@dataclass(frozen=True, kw_only=True)
class _Expression:
    """One `${{ }}` in a script."""

    text: str
    line: int
    script: int  # the line on which that starts


def _root(module: Module) -> yaml.Node | None:
    """None if it is no YAML. Composing builds no objects, and expands no aliases."""
    try:
        root: yaml.Node | None = yaml.compose(module.encoded(), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    return root


def _under(nodes: Sequence[yaml.Node | None], *keys: str) -> list[yaml.Node]:
    """Each once, however many aliases name it. `*` is any key, or any item of a list."""
    found = [node for node in nodes if node]
    for key in keys:
        children: list[yaml.Node] = []
        for node in found:
            if isinstance(node, yaml.MappingNode):
                children += [value for name, value in node.value if key in ("*", name.value)]
            elif isinstance(node, yaml.SequenceNode) and key == "*":
                children += node.value
        found = list(dict.fromkeys(children))
    return found


def _expressions(module: Module) -> Iterator[_Expression]:
    root = [_root(module)] if "${{" in module.text else []
    steps = [*_under(root, "jobs", "*", "steps", "*"), *_under(root, "runs", "steps", "*")]
    in_javascript = [
        step
        for step in steps
        if any(str(u.value).startswith("actions/github-script@") for u in _under([step], "uses"))
    ]
    for script in (*_under(steps, "run"), *_under(in_javascript, "with", "script")):
        if not isinstance(script, yaml.ScalarNode):
            continue
        start = module.line_at(script.start_mark.line + 1)
        lines = module.lines[start - 1 : module.line_at(script.end_mark.line + 1)]
        # The value has lost its lines, but has its openings in the order of the source.
        opened = [n for n, text in enumerate(lines, start) for _ in range(text.count("${{"))]
        index = position = 0
        for found in _EXPRESSION.finditer(script.value):
            index += script.value.count("${{", position, found.start())
            position = found.start()
            line = opened[index] if index < len(opened) else start
            yield _Expression(text=found[0], line=line, script=start)


def run_actionlint(modules: Sequence[Module]) -> list[list[Violation]]:
    """The violations of each module, in the order of their lines.

    Of a script, actionlint reports only the first fault, and that on the script's first line. It
    reads no actions. So each expression of a script also becomes a step of a made-up workflow.
    """
    program = executable("actionlint")
    tool = Tool(name="actionlint", timeout=TIMEOUT_SECONDS)
    files, expressions = {}, []
    for index, module in enumerate(modules):
        tool.check_time()
        is_read = not other_language(module)
        expressions.append(list(_expressions(module)) if is_read else [])
        # In plain ASCII, so that each step is one line of valid YAML.
        steps = (f"  - run: {json.dumps(re.sub('[^ -~]', ' ', e.text))}" for e in expressions[-1])
        files[f"{index}.probe"] = "\n".join([*_PROBE, *steps]).encode()
        if is_read:
            files[f"{index}.yml"] = module.encoded()
    with tool.folder() as folder:
        for name, content in {**files, "settings": b""}.items():
            (folder / name).write_bytes(content)
        output = tool.run([program, *_OPTIONS, *files], folder)
    violations: list[dict[tuple[int, str], Violation]] = [{} for _ in modules]
    try:
        for each in json.loads(output.text):
            number, _, kind = each["filepath"].partition(".")
            index, said = int(number), f"{each['kind']}: {each['message']}"
            code = next((c for c, (_, start) in _CHECKS.items() if re.match(start, said)), "")
            read = _of_probe if kind == "probe" else _of_file
            if found := read(
                modules[index], code, each["message"], each["line"], expressions[index]
            ):
                violations[index][found.line, found.message] = found
    except (ValueError, LookupError) as error:
        raise AnalyserFailed(f"actionlint exited with {output.status}: {output.gist}") from error
    return [[found[key] for key in sorted(found)] for found in violations]


def _of_probe(
    module: Module, code: str, message: str, row: int, expressions: Sequence[_Expression]
) -> Violation | None:
    if code not in (INJECTION, BAD_EXPRESSION) or row <= len(_PROBE):
        return None
    expression = expressions[min(row - len(_PROBE), len(expressions)) - 1]
    if code == BAD_EXPRESSION:
        return module.violation(code, _sentence(message), expression.line)
    name = _QUOTED.findall(message)[0]
    is_harmless = _is_only_compared(name, expression.text)
    return None if is_harmless else _injection(module, name, expression.line)


def _injection(module: Module, name: str, line: int) -> Violation:
    message = f"`{name}` is pasted into this script, so whoever writes it can run commands."
    advice = "Pass it in a variable under `env`, and read that variable in the script"
    return replace(module.violation(INJECTION, message, line), advice=advice)


def _is_only_compared(name: str, expression: str) -> bool:
    escaped = re.escape(name)
    rest, count = re.subn(rf"{escaped} *[=!]=|(?:[=!]=|!) *{escaped}", "", expression)
    return bool(count) and name not in rest


def _of_file(
    module: Module, code: str, message: str, row: int, expressions: Sequence[_Expression]
) -> Violation | None:
    if code == SYNTAX_ERROR:
        # Parsers of YAML differ at the edges, so it takes two to call a file broken.
        found = module.violation(code, _sentence(message), module.line_at(row))
        return replace(found, minor=_root(module) is not None)
    if not code or not _WORKFLOW.fullmatch(module.path):
        return None
    line = module.line_at(row)
    if code == INJECTION:
        # The probe has it, unless only actionlint could parse the file.
        return None if expressions else _injection(module, _QUOTED.findall(message)[0], line)
    if in_script := [each for each in expressions if each.script == line]:
        if code == BAD_EXPRESSION:
            return None  # the probe has it
        if name := _QUOTED.search(message):
            word = _whole_word(name[1])
            line = next((each.line for each in in_script if word.search(each.text)), line)
    if code == "invalid-needs":
        line = _line_of_need(module, message, line)
    if code == "unknown-property":
        name = _QUOTED.findall(message)[0]
        # Only names that the file itself must define. A matrix may leave one out on purpose.
        own = rf"\b(steps|needs|inputs)\.{re.escape(name)}(?![\w-])"
        if not re.search(own, module.lines[line - 1], re.IGNORECASE):
            return None
        message = f'"{name}" is not defined here, so it is empty'
    return module.violation(code, _sentence(message), line)


def _line_of_need(module: Module, message: str, job: int) -> int:
    """actionlint points at the job's name, which a change to its `needs` does not touch."""
    word, is_inside = _whole_word(_QUOTED.findall(message)[1]), False
    for number, text in enumerate(module.lines[job - 1 : job + 200], job):
        is_inside = is_inside or "needs:" in text
        if is_inside and word.search(text):
            return number
    return job


def _whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)


def _sentence(message: str) -> str:
    """Without its positions, by which the same fault would look new after a shift."""
    message = re.sub(r"([.,]? previously defined)? at line:\d+,col:\d+", "", message)
    return f"{message[:1].upper()}{message[1:300].rstrip('.')}."


# The events in which a stranger writes a value, and the run has the repository's secrets.
_EXPOSED_BY = {
    r"head_ref|event\.pull_request": "pull_request_target",
    r"event\.issue": "issues issue_comment",
    r"event\.comment": "issue_comment commit_comment discussion_comment "
    "pull_request_review_comment",
    r"event\.review": "pull_request_review pull_request_review_comment",
    r"event\.discussion": "discussion discussion_comment",
    r"event\.(commits|head_commit)": "push",
    r"event\.pages": "gollum",
}


def _events(module: Module) -> set[str]:
    names: list[yaml.Node] = []
    for on in _under([_root(module)], "on"):
        is_mapping = isinstance(on, yaml.MappingNode)
        names += [key for key, _ in on.value] if is_mapping else [on, *_under([on], "*")]
    return {each.value for each in names if isinstance(each, yaml.ScalarNode)}


def _doubts(subject: Subject) -> Doubt:
    return partial(doubt_about, cache(partial(_events, subject.module)))


def doubt_about(events: Callable[[], set[str]], violation: Violation) -> str | None:
    if violation.code != INJECTION:
        return None
    for name, exposing in _EXPOSED_BY.items():
        if re.match(rf"`github\.({name})", violation.message) and events() & {*exposing.split()}:
            return None
    return "no event in this file gives a stranger's text to a run that has secrets"


def other_language(module: Module) -> str | None:
    too_long = len(module.text) > MAX_CHARACTERS
    return f"it has over {MAX_CHARACTERS:,} characters" if too_long else None


def excuses(module: Module, errors: Sequence[Violation], parsed_before: bool) -> list[str | None]:
    return ["actionlint cannot parse it, but it may be valid" if e.minor else None for e in errors]


def _is_workflow(path: str, read: Callable[[str], str | None]) -> bool:
    if _ACTION.fullmatch(path) and not _WORKFLOW.fullmatch(path):
        return bool(_COMPOSITE.search(read(path) or ""))
    return bool(_WORKFLOW.fullmatch(path))


def check_workflows(change: Change) -> Analysis:
    """Raises AnalyserFailed if the linter does not finish."""
    linter = Linter(
        applies_to=_is_workflow,
        language=lambda _: "yaml",
        run=run_actionlint,
        grade=GRADES.__getitem__,
        excuses=excuses,
        doubts=_doubts,
        is_wanted=is_on_a_changed_line,
        other_language=other_language,
        forgives_old_errors=True,
        has_templates=False,
    )
    return lint(change, linter)
