"""Whether a finding is likely enough to be said: by its calibrated score, or its own confidence."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from agnus.vocabulary import Severity
from reviews.core.finding import Finding
from reviews.core.request import Request
from reviews.pipeline.ground.recall import Recall

WORTH_CHECKING = 0.5  # the confidence from which a critical finding is never hidden


class Threshold:
    def __init__(self, request: Request, recall: Recall) -> None:
        self._plain = request.settings.precision_threshold
        self._calibration = request.config.calibration
        self._recall = recall

    def scored(self, findings: Sequence[Finding]) -> list[Finding]:
        estimates = self._recall.estimate(findings) if self._calibration.enabled else {}
        return [
            replace(each, score=estimates[each.id].score) if each.id in estimates else each
            for each in findings
        ]

    def shortfall(self, finding: Finding) -> str | None:
        """Why it is held back for being under its threshold, if it is."""
        return None if self.spares(finding) else self._why_under(finding)

    def spares(self, finding: Finding) -> bool:
        """Whether it is under its threshold, but too grave to drop without a second look."""
        is_possible = finding.confidence is None or finding.confidence >= WORTH_CHECKING
        is_grave = finding.severity is Severity.CRITICAL and is_possible
        return is_grave and self._why_under(finding) is not None

    def _why_under(self, finding: Finding) -> str | None:
        if estimate := self._recall.estimates.get(finding.id):
            if estimate.score >= estimate.threshold:
                return None
            return (
                f"Calibrated score {estimate.score:.3f} is below the threshold of "
                f"{estimate.threshold:.3f} ({estimate.calibration})."
            )
        if finding.confidence is None or finding.confidence >= self._plain:
            return None
        return f"Confidence {finding.confidence:g} is below the threshold of {self._plain:g}."

    def with_its_chance(self, finding: Finding) -> Finding:
        """For one under its threshold. Any may be posted, or a loss of recall could go unseen."""
        if finding.id not in self._recall.estimates:
            return finding
        return replace(finding, posting_probability=self._calibration.exploration)


def wins_its_lot(finding: Finding) -> bool:
    """Drawn from its fingerprint, so that a retry or a later push decides the same."""
    lot = int.from_bytes(hashlib.sha256(finding.fingerprint.encode()).digest()[:6]) / 2**48
    return lot < finding.posting_probability < 1
