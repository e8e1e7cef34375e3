"""The loop's state, and how one review moves it on. Loops store it as JSON."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from posixpath import basename

from agnus.diffs import Diff, FileKind
from agnus.vocabulary import counted
from reviews.core.coverage import digest
from reviews.core.finding import Finding, by_importance
from reviews.core.result import FileNote, Receipt, Result, Skip, Verdict

_HOLDS_NO_CODE = (Skip.DELETED, Skip.NO_CONTENT, Skip.ONLY_OUTPUTS, Skip.LOCK_FILE)


def paths_of(receipt: Receipt) -> tuple[str, ...]:
    """Of every file in the change."""
    notes = (*receipt.files_skipped, *receipt.files_not_covered)
    return (*receipt.files_covered, *(note.path for note in notes))


def hiding_places(
    gone: Iterable[Finding], paths_before: Collection[str], receipt: Receipt
) -> dict[str, FileNote]:
    """By fingerprint: the unread file where each of these vanished blockers may be now."""
    unread = {n.path: n for n in receipt.files_skipped if n.reason not in _HOLDS_NO_CODE}
    read = set(paths_of(receipt)) - {note.path for note in receipt.files_skipped}
    read |= {rename.old_path for rename in receipt.renames if rename.path in read}
    # A diff does not show where a file went that the change itself had added.
    arrival = next((note for path, note in unread.items() if path not in paths_before), None)
    places = {}
    for finding in gone:
        if own := unread.get(finding.file):
            # Any other reason for it comes from the base branch, which the fix cannot touch.
            if own.reason in tuple(FileKind):
                places[finding.fingerprint] = own
        elif arrival and finding.file in paths_before and finding.file not in read:
            places[finding.fingerprint] = arrival
    return places


def deleted_file(
    gone: Iterable[Finding], created_before: Collection[str], result: Result
) -> str | None:
    """A file that held one of these vanished blockers, and that the fix deleted or emptied."""
    deleted = {note.path for note in result.receipt.files_skipped if note.reason == Skip.DELETED}
    # A new file that moves shows only as another new file, so its name has to tell.
    moved = {basename(path) for path in result.created if path not in created_before}
    deleted.update(path for path in created_before if path not in result.created)
    lost = (each.file for each in gone if each.file in deleted and basename(each.file) not in moved)
    return min(lost, default=None)


DEFAULT_MAX_ROUNDS = 3
_NO_CHANGE = digest(Diff(files=()))


class Outcome(StrEnum):
    RUNNING = "running"
    PASSED = "passed"
    ESCALATED = "escalated"


class Standing(StrEnum):
    NEW = "new"
    OPEN = "open"
    RESOLVED = "resolved"
    RETURNED = "returned"
    SILENCED = "silenced"


@dataclass(frozen=True, kw_only=True)
class Tracked:
    finding: Finding
    standing: Standing


@dataclass(frozen=True, kw_only=True)
class Round:
    """One review. Each but the first follows a fix."""

    number: int
    digest: str
    verdict: Verdict
    summary: str
    # By fingerprint: the findings that this round left open, and those that it resolved.
    standings: Mapping[str, Standing]


@dataclass(frozen=True, kw_only=True)
class LoopState:
    max_rounds: int = DEFAULT_MAX_ROUNDS  # of fixes, so there is one review more
    rounds: tuple[Round, ...] = ()
    findings: Mapping[str, Tracked] = field(default_factory=dict)  # by fingerprint
    outcome: Outcome = Outcome.RUNNING
    reason: str = ""  # why it escalated
    paths: tuple[str, ...] = ()  # of the files in the latest round's change
    created: tuple[str, ...] = ()  # those of them that it adds
    base_files: tuple[str, ...] = ()  # by API: sent beside the first diff, and not edited by it

    @property
    def blockers(self) -> list[Tracked]:
        """What holds the loop, silenced findings too, most severe first."""
        return [each for each in self._unresolved if each.finding.blocks]

    @property
    def advice(self) -> list[Tracked]:
        heeded = (each for each in self._unresolved if not each.finding.dismissed_by)
        return [each for each in heeded if not each.finding.blocks]

    @property
    def resolved(self) -> list[Tracked]:
        return [each for each in self.findings.values() if each.standing is Standing.RESOLVED]

    @property
    def _unresolved(self) -> list[Tracked]:
        left = (each for each in self.findings.values() if each.standing is not Standing.RESOLVED)
        return sorted(left, key=lambda each: by_importance(each.finding))


def advance(state: LoopState, result: Result) -> LoopState:
    """The state after one more review. A loop that has ended stays as it is."""
    if state.outcome is not Outcome.RUNNING:
        return state
    moved = {
        fingerprint: replace(each, standing=Standing.RESOLVED)
        for fingerprint, each in state.findings.items()
        if each.standing is not Standing.RESOLVED
    }
    for finding in result.findings:
        standing = _standing(finding, state, result)
        moved[finding.fingerprint] = Tracked(finding=finding, standing=standing)
    resolved = (each.finding for each in moved.values() if each.standing is Standing.RESOLVED)
    gone = [finding for finding in resolved if finding.blocks]
    hidden = hiding_places(gone, set(state.paths), result.receipt)
    moved |= {each: replace(moved[each], standing=Standing.SILENCED) for each in hidden}
    if _is_thrown_away(state, result):
        moved = {}  # nothing was fixed
    latest = Round(
        number=len(state.rounds) + 1,
        digest=result.digest,
        verdict=result.verdict,
        summary=result.headline,
        standings={fingerprint: each.standing for fingerprint, each in moved.items()},
    )
    after = replace(
        state,
        rounds=(*state.rounds, latest),
        findings={**state.findings, **moved},
        paths=paths_of(result.receipt),
        created=result.created,
    )
    if reason := _stalled(state, result) or _dodged(state, result, gone, hidden):
        return escalate(after, reason)
    if result.verdict is Verdict.PASS:
        return replace(after, outcome=Outcome.PASSED)
    gaps = " ".join(result.receipt.gaps)
    if not after.blockers:
        return escalate(after, f"The review is incomplete, and there is nothing to fix. {gaps}")
    if len(after.rounds) > state.max_rounds:
        fixes = counted(state.max_rounds, "fix round")
        return escalate(after, f"Blocking findings remain at the limit of {fixes}. {gaps}".strip())
    return after


def escalate(state: LoopState, reason: str) -> LoopState:
    return replace(state, outcome=Outcome.ESCALATED, reason=reason)


def _standing(finding: Finding, state: LoopState, result: Result) -> Standing:
    if finding.id in result.silenced:
        return Standing.SILENCED
    before = state.findings.get(finding.fingerprint)
    if before is None:
        return Standing.NEW
    return Standing.RETURNED if before.standing is Standing.RESOLVED else Standing.OPEN


def _is_thrown_away(state: LoopState, result: Result) -> bool:
    return bool(state.rounds) and result.digest == _NO_CHANGE


def _stalled(state: LoopState, result: Result) -> str | None:
    """Judged before the verdict: code that has failed once cannot pass by being shown again."""
    if _is_thrown_away(state, result):
        return "The fix left no change at all: the work was thrown away."
    same = [each.number for each in state.rounds if each.digest == result.digest]
    if not same or not result.digest:
        return None
    if same[-1] == len(state.rounds):
        return "The fix changed nothing."
    return f"The fix undid an earlier one: the change is back to what it was in round {same[-1]}."


def _dodged(
    state: LoopState, result: Result, gone: Sequence[Finding], hidden: Mapping[str, FileNote]
) -> str | None:
    """How the fix may have got rid of a blocker without mending it."""
    if place := next(iter(hidden.values()), None):
        where = f"{place.path}, which is not reviewed ({place.reason})"
        return f"The fix may only have moved a blocker into {where}."
    if path := deleted_file(gone, set(state.created), result):
        return f"The fix removed {path}, which held a blocker. Check that it was not needed."
    return None
