"""Grouping corrections that teach the same lesson."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from feedback.corrections.edits import Edit
from feedback.models import Correction, EscapedBug
from reviews.core.likeness import overlap, stems
from rules.matches import matches_code
from rules.values import RuleContent

ALIKE = 0.6
# A shared explanation makes up for edits that have less in common.
ALIKE_WITH_CONTEXT = 0.3
SAME_CONTEXT = 0.7


@dataclass(frozen=True)
class Case:
    correction: Correction
    edit: Edit
    escape: EscapedBug | None = None  # the bug that it fixed, if a review had let that through

    @classmethod
    def of(cls, correction: Correction, escape: EscapedBug | None = None) -> Self:
        edit = Edit.between(correction.original_diff, correction.corrected_diff)
        return cls(correction, edit, escape)

    def resembles(self, other: "Case") -> bool:
        edits = overlap(self.edit.swaps, other.edit.swaps)
        contexts = overlap(stems(self.correction.context), stems(other.correction.context))
        return edits >= (ALIKE_WITH_CONTEXT if contexts >= SAME_CONTEXT else ALIKE)

    def bears_out(self, rule: RuleContent) -> bool:
        """Whether the rule's pattern matches the original code, and not the corrected."""
        return bool(rule.pattern) and (
            matches_code(rule, self.edit.original) and not matches_code(rule, self.edit.corrected)
        )

    @property
    def text(self) -> str:
        """What to embed, to find the nearest rules."""
        return f"{self.correction.context}\n{self.edit.lines('-')}\n{self.edit.lines('+')}"


def clustered(cases: Sequence[Case]) -> list[list[Case]]:
    """Largest first. Each case is compared with a cluster's first, so that none can drift.

    This errs towards splitting: clusters that the model drafts the same rule for are joined later.
    """
    clusters: list[list[Case]] = []
    for case in cases:
        home = next((cluster for cluster in clusters if case.resembles(cluster[0])), None)
        if home is None:
            clusters.append([case])
        else:
            home.append(case)
    return sorted(clusters, key=len, reverse=True)
