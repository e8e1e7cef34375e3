"""Findings that repeat each other, or an earlier review's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from reviews.core.finding import Finding, Source, by_importance
from reviews.core.identity import Earlier
from reviews.core.likeness import WORDS_ALONE, Likeness

EDIT_DRIFT_LINES = 10
MAX_RIVALS = 200  # earlier findings in one place that a new one is compared with

# The likeness from which two remarks are one. docs/change/figures.md has the errors of each bound.
ANYWHERE_BOUND = 0.4
SAME_PLACE_BOUND = 0.2
SAID_AGAIN_BOUND = 0.15  # a later review's remark on the very same lines, in the same category
OTHER_CATEGORY_BOUND = 0.35  # in the same place, but the model filed or quoted the two apart

_ABOUT_A_SECRET = re.compile(
    r"secret|credential|hard-?\s?coded|password|token|(api|access|private).?key", re.IGNORECASE
)


def repeats(remark: Finding, other: Finding, likeness: Likeness = WORDS_ALONE) -> bool:
    """Whether a model's remark says again what another finding of this review says."""
    if not remark.overlaps(other, slack=0 if other.source is Source.MODEL else 1):
        return False
    # A blocker must not pass as the repeat of a warning, unless a curator chose that severity.
    if remark.blocks and not other.blocks and (remark.protected or not other.curated):
        return False
    if other.source is Source.SCANNER:
        return bool(_ABOUT_A_SECRET.search(remark.description))
    if other.rule_id and (other.rule_id == remark.rule_id or other.rule_id in remark.description):
        return True
    # Losing a blocker costs more than saying it twice.
    quoted_apart = remark.blocks and remark.evidence != other.evidence
    is_apart = quoted_apart or other.category is not remark.category
    bound = OTHER_CATEGORY_BOUND if is_apart and other.source is Source.MODEL else SAME_PLACE_BOUND
    return likeness.in_one_place(remark.description, other.description) >= bound


def match_earlier(
    findings: Sequence[Finding],
    earlier: Sequence[Earlier],
    is_fresh: Callable[[Finding], bool],
    likeness: Likeness = WORDS_ALONE,
) -> dict[UUID, Earlier]:
    """The earlier finding that each one repeats, by its id. Each is matched at most once."""
    # A check can report thousands of findings in one file, so not every pair is compared.
    places = defaultdict(list)
    for old in earlier:
        for place in _places(old.finding, reach=0, edited=not old.intact):
            places[place].append(old)
    pairs = [
        (closeness, finding, old)
        for finding in findings
        for place in _places(finding, reach=1, edited=True)
        for old in places[place][:MAX_RIVALS]
        if (closeness := _closeness(finding, old, is_fresh, likeness))
    ]
    matches: dict[UUID, Earlier] = {}
    taken = set()
    for _, finding, old in sorted(pairs, key=lambda pair: -pair[0]):
        if finding.id not in matches and old.finding.id not in taken:
            matches[finding.id] = old
            taken.add(old.finding.id)
    return matches


def _places(finding: Finding, *, reach: int, edited: bool) -> list[tuple[object, ...]]:
    """Keys that two findings must share one of, to be the same."""
    if finding.source is Source.MODEL:
        return [(finding.file,)]
    band = finding.line // EDIT_DRIFT_LINES
    spots: list[object] = [*range(band - reach, band + reach + 1)]
    spots += [finding.surroundings] if edited else []
    gist = _gist(finding)
    return [(finding.file, gist, spot) for spot in spots]


def _gist(finding: Finding) -> tuple[str | None, ...]:
    """What a check says, less what changes while the problem stays."""
    if finding.source is Source.RULE:
        return (finding.rule_id,)
    if finding.source is Source.SCANNER:
        return (Source.SCANNER,)  # the same value is the same secret, whatever it is taken for
    return finding.rule_id, re.sub(r"\bline \d+", "", finding.description), finding.evidence


def _closeness(
    new: Finding, earlier: Earlier, is_fresh: Callable[[Finding], bool], likeness: Likeness
) -> float:
    """0 for another finding; otherwise, higher for a surer match."""
    old = earlier.finding
    if new.source is not old.source:
        return 0
    # A scanner's evidence tells one masked value from another.
    if new.source is Source.SCANNER and old.evidence not in (None, new.evidence):
        return 0
    same_place = earlier.intact and new.overlaps(old)
    edited_in_place = not earlier.intact and (
        new.surroundings == old.surroundings or new.overlaps(old, slack=EDIT_DRIFT_LINES)
    )
    nearness = 1 / (2 + abs(new.line - old.line))
    if new.source is not Source.MODEL:
        # Their gist is the same, as it is part of the key that brought them together.
        return (2 if same_place else 1 if edited_in_place else 0) * (1 + nearness)
    if new.severity.blocks and not old.severity.blocks:
        return 0  # it has become a blocker, which is news
    if same_place or edited_in_place:
        score = likeness.in_one_place(new.description, old.description)
        bound = SAID_AGAIN_BOUND if same_place else SAME_PLACE_BOUND
        if new.category is not old.category:
            bound = OTHER_CATEGORY_BOUND
        return 1 + score + nearness if score >= bound else 0
    score = likeness(new.description, old.description)
    # On new code, a like remark is the same mistake made again, and needs its own comment.
    may_have_moved = not earlier.intact or not is_fresh(new)
    return score + nearness if may_have_moved and score >= ANYWHERE_BOUND else 0


@dataclass(frozen=True, kw_only=True)
class Repeat:
    finding: Finding
    original: Finding


class Merger:
    """Remembers the findings that stand, by line, so that only neighbours are compared."""

    def __init__(self, likeness: Likeness) -> None:
        self._likeness = likeness
        self._by_line: dict[tuple[str, int], list[Finding]] = defaultdict(list)

    def merge(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Repeat]]:
        """Of two that say the same, the one given first stands. A check's finding always does."""
        originals, merged = [], []
        for finding in findings:
            if finding.source is Source.MODEL and (original := self._original_of(finding)):
                merged.append(Repeat(finding=finding, original=original))
                continue
            originals.append(finding)
            for line in range(finding.line, finding.last_line + 1):
                self._by_line[finding.file, line].append(finding)
        return sorted(originals, key=by_importance), merged

    def withdraw(self, finding: Finding) -> None:
        """Nothing counts as a repeat of it any more."""
        for line in range(finding.line, finding.last_line + 1):
            here = self._by_line[finding.file, line]
            here[:] = [each for each in here if each.id != finding.id]

    def _original_of(self, remark: Finding) -> Finding | None:
        lines = range(remark.line - 1, remark.last_line + 2)
        near = {each.id: each for n in lines for each in self._by_line.get((remark.file, n), ())}
        return next((each for each in near.values() if repeats(remark, each, self._likeness)), None)
