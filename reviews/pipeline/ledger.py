"""How each changed file and each blocking rule ended. What nothing vouches for is unchecked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agnus.config.review import FILE_NAMES
from agnus.diffs import FileDiff
from agnus.vocabulary import counted, some_of
from reviews.core.batches import Opinion
from reviews.core.request import Request
from reviews.core.result import AnalyserRun, FileNote, RuleNote, Skip
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.analyse.selection import Selection
from reviews.pipeline.classify.agenda import Agenda


@dataclass(frozen=True, kw_only=True)
class Ledger:
    checked: tuple[str, ...]
    skipped: tuple[FileNote, ...]
    unchecked: tuple[FileNote, ...]
    rules_unchecked: tuple[RuleNote, ...]
    failures: tuple[str, ...]  # of what should have looked at many files

    @property
    def gaps(self) -> tuple[str, ...]:
        """Why the review is incomplete. With none, its findings give the verdict."""
        files = _by_reason("file", {note.path: note.reason for note in self.unchecked})
        rules = _by_reason("blocking rule", {note.id: note.reason for note in self.rules_unchecked})
        return (*self.failures, *files, *rules)


def account(
    request: Request,
    selection: Selection,
    agenda: Agenda,
    opinion: Opinion,
    runs: Sequence[AnalyserRun],
    rulebook: Rulebook,
) -> Ledger:
    skipped = {note.path: note.reason for note in selection.skipped}
    why_not = {note.path: note.reason for note in selection.unchecked}
    if request.gateway.configured:
        why_not |= opinion.missed
        vouched = {*opinion.read, *agenda.unchanged, *agenda.reformatted}
    else:
        for run in runs:
            why_not |= {n.path: f"{run.name} could not read it: {n.reason}." for n in run.unchecked}
        vouched = {file.path for file in (*selection.files, *selection.structural)}
        skipped |= {file.path: str(Skip.DELETED) for file in selection.structural if file.deleted}
    paths = [file.path for file in selection.change.diff.files]
    open_paths = [path for path in dict.fromkeys([*paths, *why_not]) if path not in skipped]
    checked = {path: None for path in open_paths if path in vouched and path not in why_not}
    failures = [f"{run.name} failed: {run.error}" for run in runs if run.error]
    failures += _lost_rules(request, selection.change.diff.files)
    # A ban that stopped no file, or one whose blocker could not be looked at again.
    rest = {request.model_ban, *(why for path, why in opinion.missed.items() if path in skipped)}
    failures += sorted(rest - {"", *(why_not.get(path) for path in open_paths)})
    return Ledger(
        checked=tuple(checked),
        skipped=tuple(FileNote(path=path, reason=why) for path, why in skipped.items()),
        unchecked=tuple(
            FileNote(path=path, reason=why_not.get(path, "Nothing looked at it."))
            for path in open_paths
            if path not in checked
        ),
        rules_unchecked=tuple(RuleNote(id=i, reason=why) for i, why in rulebook.unchecked.items()),
        failures=tuple(failures),
    )


def _lost_rules(request: Request, files: Sequence[FileDiff]) -> list[str]:
    """Nobody knows what a broken rule would have blocked. The change that mends it must pass."""
    lost = request.lost_rules
    mends = {*lost, *FILE_NAMES}
    if not lost or all(file.path in mends or file.old_path in mends for file in files):
        return []
    return [f"Some rules did not load, so they were not checked. Correct {some_of(list(lost))}."]


def _by_reason(noun: str, reasons: Mapping[str, str]) -> Iterator[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    for reason, alike in names.items():
        yield f"Not reviewed: {counted(len(alike), noun)} ({some_of(alike)}). {reason}"
