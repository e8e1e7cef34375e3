"""Running a linter that looks at one file at a time on both sides of a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agnus.diffs import Change, FileDiff, FileKind
from agnus.diffs.sizes import too_large_after, too_large_to_parse
from agnus.vocabulary import Category, Severity
from reviews.analysers.analysis import Analysis
from reviews.analysers.baseline import Sighting, introduced, sightings
from reviews.analysers.violations import SYNTAX_ERROR, Module, Violation


@dataclass(frozen=True, kw_only=True)
class Linter:
    suffixes: tuple[str, ...]
    run: Callable[[Sequence[Module]], list[list[Violation]]]  # each module's, by line
    grade: Callable[[str], tuple[Severity, Category]]
    cannot_read: Callable[[Module], str | None] = lambda _: None  # and why
    is_sure: Callable[[Sighting], bool] = lambda _: True

    def applies_to(self, path: str) -> bool:
        return path.lower().endswith(self.suffixes)


def lint(change: Change, linter: Linter) -> Analysis:
    """Only what the change introduced is reported."""
    files = [f for f in change.diff.files if f.kind is FileKind.TEXT and linter.applies_to(f.path)]
    old_modules, new_modules, unchecked, foreign = _modules(change, files, linter)
    if not new_modules:
        return Analysis(unchecked=tuple(unchecked.items()), foreign=tuple(foreign.items()))

    results = linter.run([*old_modules.values(), *new_modules.values()])
    old = dict(zip(old_modules, results[: len(old_modules)], strict=True))
    new = dict(zip(new_modules, results[len(old_modules) :], strict=True))
    before: list[Sighting] = []
    after: list[Sighting] = []
    for file in files:
        was = _up_to_one_syntax_error(sightings(file, old.get(file.path, []), old=True))
        now = _up_to_one_syntax_error(sightings(file, new.get(file.path, []), old=False))
        if _is_broken(was) and _is_broken(now) and not introduced(was, now):
            unchecked[file.path] = "it had a syntax error before this change"
        elif file.path not in old or (_is_broken(was) and not _is_broken(now)):
            # With nothing to compare, only the added lines are known to be new.
            now = [seen for seen in now if seen.hunk is not None or _is_broken([seen])]
        before += was
        after += now
    return Analysis(
        findings=tuple(
            seen.violation.finding(seen.path, *linter.grade(seen.violation.code))
            for seen in filter(linter.is_sure, introduced(before, after))
        ),
        checked=tuple(path for path in new if path not in unchecked),
        unchecked=tuple(unchecked.items()),
        foreign=tuple(foreign.items()),
    )


def _modules(
    change: Change, files: Sequence[FileDiff], linter: Linter
) -> tuple[dict[str, Module], dict[str, Module], dict[str, str], dict[str, str]]:
    """By path: the old texts, the new texts, and why a file is unchecked or foreign."""
    old_modules, new_modules, unchecked, foreign = {}, {}, {}, {}
    for file in files:
        if not file.hunks and linter.applies_to(file.old_path or file.path):
            continue
        if not file.deleted:
            text, reason = change.after.read(file.path), too_large_after(file, change)
            if reason or text is None:
                unchecked[file.path] = reason or "its whole text is not at hand"
                continue
            module = Module(path=file.path, text=text)
            if reason := linter.cannot_read(module):
                foreign[file.path] = reason
                continue
            new_modules[file.path] = module
        text = change.before.read(file.old_path) if file.old_path else None
        if text is not None and not too_large_to_parse(text):
            old_modules[file.path] = Module(path=file.path, text=text)
    return old_modules, new_modules, unchecked, foreign


def _is_broken(seen: Sequence[Sighting]) -> bool:
    return any(one.violation.code == SYNTAX_ERROR for one in seen)


def _up_to_one_syntax_error(seen: list[Sighting]) -> list[Sighting]:
    """Whatever follows the first syntax error is mostly its echo."""
    return [one for one in seen if _is_broken([one])][:1] or seen
