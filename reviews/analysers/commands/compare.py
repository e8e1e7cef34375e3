"""What an operator's command says after a change and did not say before it."""

from collections.abc import Sequence

from agnus.config.analysers import CommandAnalyser
from agnus.config.patterns import matches
from agnus.diffs import Change, FileDiff, FileKind
from reviews.analysers.baseline import Sighting, introduced, sightings
from reviews.analysers.commands.export import why_stripped
from reviews.analysers.commands.run import Report, run_on
from reviews.analysers.process import Tool
from reviews.analysers.violations import AnalyserFailed, Analysis


def run_analyser(analyser: CommandAnalyser, change: Change) -> Analysis:
    """Raises AnalyserFailed on a crash, on output that cannot be read, and past its time."""
    files = [file for file in change.diff.files if _concerns(analyser, file)]
    if not files:
        return Analysis()
    tool = Tool(name=analyser.name, timeout=analyser.timeout, environment=analyser.environment)
    new_paths = [f.path for f in files if not f.deleted and matches(analyser.files, f.path)]
    old_paths = [f.old_path for f in files if f.old_path and matches(analyser.files, f.old_path)]

    head = run_on(change.after, new_paths, analyser, tool)
    base = run_on(change.before, old_paths, analyser, tool) if head.violations else Report()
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
