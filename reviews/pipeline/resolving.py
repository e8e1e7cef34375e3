"""When an open finding counts as fixed."""

from collections.abc import Sequence

from reviews.pipeline.ask.calls import Opinion
from reviews.pipeline.findings import Finding, Source
from reviews.pipeline.identity import Earlier
from reviews.pipeline.request import Request
from reviews.pipeline.result import AnalyserRun
from reviews.pipeline.selection import Selection


class Resolver:
    def __init__(
        self, request: Request, selection: Selection, opinion: Opinion, runs: Sequence[AnalyserRun]
    ) -> None:
        self._request, self._opinion = request, opinion
        self._checks_ran = not any(run.error for run in runs)
        self._unchecked = {note.path for run in runs for note in (*run.unchecked, *run.foreign)}
        self._unchecked.update(note.path for note in selection.unchecked)

    def is_over(self, earlier: Earlier) -> bool:
        """Whether an open finding that this review did not repeat is fixed."""
        finding = earlier.finding
        if self._request.settings.ignores(finding.file) and finding.source is not Source.SCANNER:
            return True
        if finding.source is not Source.MODEL:
            # Checks run on the whole change each time, so their silence counts, if they ran.
            return self._checks_ran and finding.file not in self._unchecked
        if finding.id in self._opinion.fixed:
            return True
        # A model's silence about unchanged code proves nothing.
        if earlier.intact:
            return False
        return self._was_shown(finding) or not self._request.gateway.configured

    def _was_shown(self, finding: Finding) -> bool:
        if finding.blocks:
            return finding.id in self._opinion.rechecked
        return finding.file not in self._opinion.missed
