"""What an operator's command says after a change and did not say before it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agnus.config.analysers import ALL_FILES, FILES, CommandAnalyser
from agnus.config.patterns import matches
from agnus.diffs import Change, FileDiff, FileKind, Tree
from agnus.diffs.text import storable
from reviews.analysers.baseline import Sighting, introduced, sightings
from reviews.analysers.commands.export import export, wanted_paths, why_stripped
from reviews.analysers.commands.formats import Remark, read_remarks
from reviews.analysers.process import Tool
from reviews.analysers.violations import AnalyserFailed, Analysis, Module, Violation

_BY_TOOL = {
    "tsc": """
        TS2307 TS2318 TS2354 TS2503 TS2580 TS2581 TS2582 TS2591 TS2592 TS2593 TS2664 TS2688 TS2732
        TS2792 TS2867 TS2868 TS2874 TS2875 TS2882 TS6053 TS7016 TS7026
    """,
    "eslint": """
        import/no-unresolved import-x/no-unresolved n/no-missing-import n/no-missing-require
    """,
    "mypy": "import import-not-found import-untyped",
    "pyright": "reportMissingImports reportMissingModuleSource reportMissingTypeStubs",
    "pylint": "E0401 import-error",
    "ty": "unresolved-import",
}
UNRESOLVED_IMPORTS = frozenset(code for codes in _BY_TOOL.values() for code in codes.split())

MAX_MESSAGE_CHARACTERS = 1000


@dataclass(frozen=True, kw_only=True)
class Report:
    exported: frozenset[str] = frozenset()
    violations: dict[str, list[Violation]] = field(default_factory=dict)  # by path
    stopped_at: str | None = None  # the place of an error that kept the tool from checking the rest


def run_analyser(analyser: CommandAnalyser, change: Change) -> Analysis:
    """Raises AnalyserFailed on a crash, on output that cannot be read, and past its time."""
    files = [file for file in change.diff.files if _concerns(analyser, file)]
    if not files:
        return Analysis()
    tool = Tool(name=analyser.name, timeout=analyser.timeout, environment=analyser.environment)
    new_paths = [f.path for f in files if not f.deleted and matches(analyser.files, f.path)]
    old_paths = [f.old_path for f in files if f.old_path and matches(analyser.files, f.old_path)]

    head = _run_on(change.after, new_paths, analyser, tool)
    base = _run_on(change.before, old_paths, analyser, tool) if head.violations else Report()
    new = _introduced(change, base, head)
    if head.stopped_at and not new:
        raise AnalyserFailed(
            f"{analyser.name} checked nothing because of an error at {head.stopped_at}. "
            "Fix it, or leave the file out of the analyser's `files`."
        )
    return Analysis(
        findings=tuple(
            seen.violation.finding(seen.path, analyser.severity, analyser.category) for seen in new
        ),
        checked=tuple(path for path in new_paths if path in head.exported),
        unchecked=tuple(
            (path, why_stripped(path, analyser.command) or "its whole text is not at hand")
            for path in new_paths
            if path not in head.exported
        ),
    )


def _concerns(analyser: CommandAnalyser, file: FileDiff) -> bool:
    paths = filter(None, (file.path, file.old_path))
    return file.kind is FileKind.TEXT and any(matches(analyser.files, path) for path in paths)


def _introduced(change: Change, base: Report, head: Report) -> Sequence[Sighting]:
    in_diff = {file.path for file in change.diff.files}
    # A file that differs and is not in the diff was left out of the review.
    untouched = [
        FileDiff(path=path, old_path=path)
        for path in sorted(head.violations.keys() - in_diff)
        if change.before.read(path) == change.after.read(path)
    ]
    before: list[Sighting] = []
    after: list[Sighting] = []
    for file in (*change.diff.files, *untouched):
        before += sightings(file, base.violations.get(file.old_path or "", []), old=True)
        now = sightings(file, head.violations.get(file.path, []), old=False)
        if file.old_path not in base.exported or base.stopped_at:
            # With nothing to compare, only the added lines are known to be new.
            now = [seen for seen in now if seen.hunk is not None]
        after += now
    return introduced(before, after, wording_varies=True)


def _run_on(tree: Tree, changed: Sequence[str], analyser: CommandAnalyser, tool: Tool) -> Report:
    with tool.folder() as folder:
        exported = set()
        for path in export(tree, wanted_paths(analyser, tree, changed), folder):
            tool.check_time()
            exported.add(path)
        if not (command := _command(analyser, exported, changed)):
            return Report()
        output = tool.run(command, folder)
    try:
        remarks = read_remarks(output, analyser.format)
        placed = [(path, each) for each in remarks if (path := _path(each, folder)) in exported]
        if output.status and not placed:
            raise ValueError("Its errors are about no file of the tree")
    except ValueError as error:
        gist = storable(output.gist.replace(f"{folder}/", ""))
        raise AnalyserFailed(
            f"{analyser.name} exited with {output.status} and no report in the "
            f"{analyser.format} format: {gist}"
        ) from error

    by_path = defaultdict(list)
    for path, remark in placed:
        if remark.code not in UNRESOLVED_IMPORTS and remark.code not in analyser.ignore:
            by_path[path].append(remark)
    violations = {}
    for path, found in by_path.items():
        module = Module(path=path, text=tree.read(path) or "")
        violations[path] = [_violation(each, module, analyser.name, folder) for each in found]
    stopped_at = next((f"{path}:{each.row}" for path, each in placed if each.fatal), None)
    return Report(exported=frozenset(exported), violations=violations, stopped_at=stopped_at)


def _command(analyser: CommandAnalyser, exported: set[str], changed: Sequence[str]) -> list[str]:
    """Empty if there is nothing to check."""
    lists = {
        FILES: [path for path in changed if path in exported],
        ALL_FILES: sorted(path for path in exported if matches(analyser.files, path)),
    }
    if not lists[FILES if FILES in analyser.command else ALL_FILES]:
        return []
    command = []
    for argument in analyser.command:
        # With ./ in front, no name reads as an option (-x) or a response file (@x).
        command += [f"./{path}" for path in lists[argument]] if argument in lists else [argument]
    return command


def _path(remark: Remark, folder: Path) -> str:
    return os.path.normpath(remark.file).removeprefix(f"{folder}/")


def _violation(remark: Remark, module: Module, name: str, folder: Path) -> Violation:
    line = module.line_at(remark.row)
    message = remark.message.replace(f"{folder}/", "")[:MAX_MESSAGE_CHARACTERS]
    return Violation(
        code=storable(remark.code or name)[:100],
        message=storable(" ".join(message.split())),
        line=line,
        end_line=line,
        text=module.excerpt(line),
        minor=remark.minor,
    )
