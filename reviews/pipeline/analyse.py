"""Stage 1: the deterministic checks, side by side."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from agnus.diffs import Change, Diff
from reviews.analysers.analysis import AnalyserFailed, Analysis
from reviews.analysers.commands import run_analyser
from reviews.analysers.javascript import check_javascript
from reviews.analysers.ruff import check_python
from reviews.analysers.secrets import SecretScan, holds_mask, scan_secrets
from reviews.pipeline.findings import Finding
from reviews.pipeline.request import Request
from reviews.pipeline.result import AnalyserRun, FileNote
from reviews.pipeline.rulebook import Rulebook
from reviews.pipeline.selection import Selection
from reviews.pipeline.unread import with_suspect_lines

MODEL_WAITS_SECONDS = 2
MAX_OF_A_KIND_ON_A_LINE = 10


def _analysers(request: Request, rulebook: Rulebook) -> dict[str, Callable[[Change], Analysis]]:
    ruff, strict = request.settings.ruff, request.scale == "strict"
    return {
        "ruff": partial(
            check_python, extend_select=ruff.extend_select, ignore=ruff.ignore, strict=strict
        ),
        "javascript": partial(check_javascript, strict=strict),
        "patterns": rulebook.check,
        **{each.name: partial(run_analyser, each) for each in request.config.analysers},
    }


@dataclass(frozen=True, kw_only=True)
class Checks:
    """The finished secret scan, and analysers that may still be running."""

    scan: SecretScan
    running: dict[str, Future[Analysis]]

    def early_findings(self) -> list[Finding]:
        """What is known in time for the prompt."""
        done, _ = wait(self.running.values(), timeout=MODEL_WAITS_SECONDS)
        ready = [run for run in self.running.values() if run in done and not run.exception()]
        return [*self.scan.findings, *(each for run in ready for each in run.result().findings)]

    def finish(self) -> tuple[list[Finding], tuple[AnalyserRun, ...]]:
        findings = list(self.scan.findings)
        runs = [AnalyserRun(name="secrets", findings=len(findings))]
        for name, running in self.running.items():
            try:
                analysis = running.result()
            except AnalyserFailed as error:
                runs.append(AnalyserRun(name=name, error=self.scan.mask(str(error))))
                continue
            findings += _thinned(analysis.findings)
            unchecked, foreign = (
                tuple(FileNote(path=path, reason=why) for path, why in notes)
                for notes in (analysis.unchecked, analysis.foreign)
            )
            found = len(analysis.findings)
            runs.append(
                AnalyserRun(name=name, findings=found, unchecked=unchecked, foreign=foreign)
            )
        return findings, tuple(runs)


def _thinned(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Each finding stores its line, so a line full of them would cost its length squared."""
    seen: Counter[tuple[object, ...]] = Counter()
    for finding in findings:
        kind = finding.file, finding.line, finding.rule_id, finding.severity
        seen[kind] += 1
        if seen[kind] <= MAX_OF_A_KIND_ON_A_LINE:
            yield finding


def start_checks(
    request: Request,
    selection: Selection,
    rulebook: Rulebook,
    pool: Executor,
) -> Checks:
    change = request.change
    selected = replace(change, diff=Diff(files=(*selection.files, *selection.structural)))
    analysers = _analysers(request, rulebook)
    running = {name: pool.submit(run, selected) for name, run in analysers.items()}
    return Checks(scan=scan_secrets(with_suspect_lines(change)), running=running)


def masked(finding: Finding, mask: Callable[[str], str]) -> Finding:
    replacement = finding.replacement
    return replace(
        finding,
        description=mask(finding.description),
        suggestion=finding.suggestion and mask(finding.suggestion),
        evidence=finding.evidence and mask(finding.evidence),
        # Applying masked code would overwrite the real value with the mask.
        replacement=None if replacement is None or holds_mask(mask(replacement)) else replacement,
    )
