"""Blockers that a coding agent fixed otherwise than Agnus suggested. This needs no Django."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from agnus.diffs import Diff, FileDiff
from feedback.corrections.fates import Fate, balance, trace
from reviews.core.finding import Finding
from reviews.core.listing import normalised
from reviews.core.result import Result, Verdict

MAX_CODE_CHARACTERS = 200_000  # of each side of a correction


@dataclass(frozen=True, kw_only=True)
class OtherFix:
    finding: Finding
    suggested: str
    written: str

    @property
    def context(self) -> str:
        return (
            "A coding agent's fix passed the review. The review had suggested the original code, "
            f"to fix this: {self.finding.description[:2000]}"
        )


def other_fixes(rounds: Sequence[tuple[Result, Diff]]) -> list[OtherFix]:
    """Each round has its diff with secrets masked. A loop that did not pass teaches nothing."""
    if not rounds or rounds[-1][0].verdict is not Verdict.PASS:
        return []
    found = []
    # Latest first: of a finding that came back, only the fix that held counts.
    settled = {finding.id for finding in rounds[-1][0].findings}
    for (result, then), (_, now) in reversed(list(pairwise(rounds))):
        fixed = [each for each in result.findings if each.blocks and each.id not in settled]
        settled.update(each.id for each in fixed)
        lost = set(balance(then) - balance(now))
        found += [fix for finding in fixed for fix in _other_fix(finding, then, now, lost)]
    return found


def _other_fix(finding: Finding, then: Diff, now: Diff, lost: Set[str]) -> Iterator[OtherFix]:
    suggested = finding.replacement
    before = next((file for file in then.files if file.path == finding.file), None)
    if not (suggested and before and finding.line in (old := _shown(before))):
        return
    names = {before.path, before.old_path} - {None}
    after = next((file for file in now.files if names & {file.path, file.old_path}), None)
    old_lines, new_lines = list(old.values()), list(_shown(after).values()) if after else []
    start = list(old).index(finding.line)
    flagged = range(start, start + finding.last_line - finding.line + 1)
    found = trace(old_lines, flagged, new_lines, lost)
    # In all that is shown, as a suggestion may repeat lines that the edit left alone.
    had, has = (
        normalised("\n".join(lines)).count(normalised(suggested))
        for lines in (old_lines, new_lines)
    )
    taken = has > had or normalised(suggested) in normalised(found.after)
    small = max(len(suggested), len(found.after)) <= MAX_CODE_CHARACTERS
    if found.fate is Fate.EDITED and small and not taken:
        yield OtherFix(finding=finding, suggested=suggested, written=found.after)


def _shown(file: FileDiff) -> dict[int, str]:
    return {line.new: line.text for line in file.lines() if line.new}
