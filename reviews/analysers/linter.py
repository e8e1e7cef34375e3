"""Running a linter that looks at one file at a time on both sides of a change."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import PurePosixPath

from agnus.diffs import Change, FileDiff, FileKind
from agnus.diffs.sizes import too_large_after, too_large_to_parse
from agnus.vocabulary import Category, Severity
from reviews.analysers import templates
from reviews.analysers.baseline import Sighting, introduced, sightings
from reviews.analysers.doubts import Doubt, Subject, is_specimen
from reviews.analysers.violations import SYNTAX_ERROR, Analysis, Module, Violation
from reviews.core.finding import Finding

_OLD_ERROR = "it had a syntax error before this change"

Reader = Callable[[str], str | None]  # the text at a path


@dataclass(frozen=True, kw_only=True)
class Linter:
    applies_to: Callable[[str, Reader], bool]
    language: Callable[[str], str]  # of a path, as the parser of syntax trees names it
    run: Callable[[Sequence[Module]], list[list[Violation]]]  # each module's, by line
    grade: Callable[[str], tuple[Severity, Category]]
    # For each syntax error, the language in which it would be none. The flag: it parsed before.
    excuses: Callable[[Module, Sequence[Violation], bool], list[str | None]]
    doubts: Callable[[Subject], Doubt]
    is_wanted: Callable[[Sighting], bool]
    other_language: Callable[[Module], str | None] = lambda _: None  # by its own word
    unsilenced: Callable[[str], str] = lambda text: text  # an old text, to see all that it had
    forgives_old_errors: bool = False  # a file that did not parse before is never held against it
    has_templates: bool = True  # False where `{{` belongs to the language


def by_suffix_or_shebang(
    suffixes: tuple[str, ...], shebang: re.Pattern[str]
) -> Callable[[str, Reader], bool]:
    """The shebang counts only in a file with no suffix."""

    def applies_to(path: str, read: Reader) -> bool:
        if PurePosixPath(path).suffix or path.lower().endswith(suffixes):
            return path.lower().endswith(suffixes)
        return bool(shebang.match((read(path) or "")[:200]))

    return applies_to


def is_on_a_changed_line(seen: Sighting) -> bool:
    """Or a sure syntax error, which can show far from its cause, such as a line that is gone."""
    if seen.violation.code == SYNTAX_ERROR:
        return not seen.violation.minor
    return seen.hunk is not None


@dataclass(kw_only=True)
class _Sides:
    """By path."""

    files: list[FileDiff] = field(default_factory=list)
    old: dict[str, Module] = field(default_factory=dict)
    new: dict[str, Module] = field(default_factory=dict)
    became_code: set[str] = field(default_factory=set)  # by a new name or a shebang
    unchecked: dict[str, str] = field(default_factory=dict)
    foreign: dict[str, str] = field(default_factory=dict)


def lint(change: Change, linter: Linter) -> Analysis:
    """Only what the change introduced is reported, and only what is surely broken blocks."""
    sides = _sides(change, linter)
    old, new = _violations(sides, linter)
    before: list[Sighting] = []
    after: list[Sighting] = []
    subjects = {}
    for file in sides.files:
        path, earlier = file.path, old.get(file.path, [])
        parsed = path in old and not _syntax_errors(earlier)
        kept, _ = _gist(sides.old.get(path), earlier, linter, parsed_before=False)
        was = sightings(file, kept, old=True)
        before += was
        if not (module := sides.new.get(path)):
            continue
        subjects[path] = Subject(
            module=module, language=linter.language(path), before=earlier, parsed_before=parsed
        )
        kept, language = _gist(module, new[path], linter, parsed_before=parsed)
        now = sightings(file, kept, old=False)
        was_broken, is_broken = bool(_syntax_errors(earlier)), bool(_syntax_errors(kept))
        if was_broken and is_broken and linter.forgives_old_errors:
            language = language or _OLD_ERROR
        if language:
            sides.foreign[path] = language
            now = [] if was_broken else now
        elif was_broken and is_broken and not introduced(was, now):
            sides.unchecked[path] = _OLD_ERROR
        elif path in sides.became_code:
            now = [replace(seen, untouched_line=None, hunk=0) for seen in now]
        elif (path not in old or was_broken) and not is_broken:
            # With nothing to compare, only the added lines are known to be new.
            now = [seen for seen in now if seen.hunk is not None]
        after += now
    findings: list[Finding] = []
    wanted = filter(linter.is_wanted, introduced(before, after))
    for path, group in groupby(wanted, key=lambda seen: seen.path):
        # Taken out, so that only one syntax tree is held at a time.
        subject = subjects.pop(path)
        excuse = sides.foreign.get(path)
        if not excuse and is_specimen(subject.module, change.after):
            excuse = "test data may be broken on purpose"
        findings += _findings(subject, [seen.violation for seen in group], linter, excuse)
    return Analysis(
        findings=tuple(findings),
        checked=tuple(path for path in new if path not in sides.unchecked | sides.foreign),
        unchecked=tuple(sides.unchecked.items()),
        foreign=tuple(sides.foreign.items()),
    )


def _sides(change: Change, linter: Linter) -> _Sides:
    sides = _Sides()
    for file in change.diff.files:
        if file.kind is not FileKind.TEXT:
            continue
        old_text = _reader(change, file, old=True)
        was_code = bool(file.old_path and linter.applies_to(file.old_path, old_text))
        is_code = linter.applies_to(file.path, _reader(change, file, old=file.deleted))
        if not is_code or (was_code and not file.hunks):
            continue
        if not file.deleted:
            text, reason = change.after.read(file.path), too_large_after(file, change)
            if reason or text is None:
                sides.unchecked[file.path] = reason or "its whole text is not at hand"
                continue
            module = Module(path=file.path, text=text)
            is_template = templates.is_named_by_a_tag(module)
            if reason := templates.TEMPLATE if is_template else linter.other_language(module):
                sides.foreign[file.path] = reason
                continue
            sides.new[file.path] = module
        sides.files.append(file)
        if file.old_path and not was_code:
            sides.became_code.add(file.path)
        elif file.old_path:
            text = change.before.read(file.old_path)
            if text is not None and not too_large_to_parse(text):
                sides.old[file.path] = Module(path=file.path, text=text)
    return sides


def _violations(
    sides: _Sides, linter: Linter
) -> tuple[dict[str, list[Violation]], dict[str, list[Violation]]]:
    """Of the old side and of the new, by path."""
    if not sides.new:
        return {}, {}
    unsilenced = [replace(each, text=linter.unsilenced(each.text)) for each in sides.old.values()]
    results = linter.run([*unsilenced, *sides.new.values()])
    old = {
        path: [replace(each, text=module.excerpt(each.line)) for each in found]
        for (path, module), found in zip(sides.old.items(), results, strict=False)
    }
    return old, dict(zip(sides.new, results[len(old) :], strict=True))


def _reader(change: Change, file: FileDiff, *, old: bool) -> Reader:
    """A shebang may show in the diff when the whole text is not at hand."""
    first = (line.text for line in file.lines() if (line.old if old else line.new) == 1)
    return lambda path: (change.before if old else change.after).read(path) or next(first, None)


def _syntax_errors(violations: Sequence[Violation]) -> list[Violation]:
    return [each for each in violations if each.code == SYNTAX_ERROR]


def _gist(
    module: Module | None, violations: list[Violation], linter: Linter, *, parsed_before: bool
) -> tuple[list[Violation], str | None]:
    """What is worth saying, and the other language if that explains every syntax error.

    Whatever follows the first syntax error is mostly its echo.
    """
    if not (module and (errors := _syntax_errors(violations))):
        return violations, None
    if linter.has_templates and templates.explains(module, errors[0].line):
        return errors[:1], templates.TEMPLATE
    excuses = linter.excuses(module, errors, parsed_before)
    if None in excuses:
        return [errors[excuses.index(None)]], None
    return errors[:1], excuses[0]


def _findings(
    subject: Subject, violations: Sequence[Violation], linter: Linter, excuse: str | None
) -> Iterator[Finding]:
    doubt = linter.doubts(subject)
    for violation in violations:
        finding = violation.finding(subject.module.path, *linter.grade(violation.code))
        if finding.blocks and (why := excuse or doubt(violation)):
            # Not in the description, by which a finding is known from push to push.
            advice = f"{finding.suggestion}. " if finding.suggestion else ""
            advice += f"This does not block: {why}."
            finding = replace(finding, severity=Severity.WARNING, suggestion=advice)
        yield finding
