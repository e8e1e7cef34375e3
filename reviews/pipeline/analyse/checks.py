"""Stage 1: the deterministic checks, side by side."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from agnus.diffs import Change, Diff, FileDiff, Hunk, TextTree
from agnus.redaction.secrets import holds_mask
from reviews.analysers.commands.run import run_analyser
from reviews.analysers.javascript import check_javascript
from reviews.analysers.python.ruff import check_python
from reviews.analysers.secrets.scan import SecretScan, scan_secrets
from reviews.analysers.shell import check_shell
from reviews.analysers.violations import AnalyserFailed, Analysis
from reviews.analysers.workflows import check_workflows
from reviews.core.finding import Finding
from reviews.core.request import Request
from reviews.core.result import AnalyserRun, FileNote
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.analyse.selection import Selection

MAX_SUSPECT_STRETCHES = 20  # of one file; that is enough to fail it


def with_suspect_lines(change: Change) -> Change:
    """Each unread file is cut down to the stretches that hold a secret, or left out."""
    if not any(file.unread for file in change.diff.files):
        return change
    files = (_cut_down(file, change) if file.unread else file for file in change.diff.files)
    return replace(change, diff=Diff(files=tuple(filter(None, files))), bulk=None)


def _cut_down(file: FileDiff, change: Change) -> FileDiff | None:
    file, nothing = replace(file, unread=False, old_blob=None, new_blob=None), TextTree({})

    kept: Counter[bool] = Counter()  # by whether they block, so that warnings crowd none out

    def is_kept(hunk: Hunk) -> bool:
        diff = Diff(files=(replace(file, hunks=(hunk,)),))
        if not (found := scan_secrets(Change(diff=diff, before=nothing, after=nothing)).findings):
            return False
        blocks = any(each.blocks for each in found)
        kept[blocks] += 1
        return kept[blocks] <= MAX_SUSPECT_STRETCHES

    hunks = tuple(filter(is_kept, change.bulk.added(file) if change.bulk else ()))
    return replace(file, hunks=hunks, off_forge=True) if hunks else None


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
        "shell": check_shell,
        "workflows": check_workflows,
        # Last, so that an operator's `shell` or `workflows` takes the place of ours.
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
