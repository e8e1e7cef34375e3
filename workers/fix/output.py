"""What `agnus fix` prints: progress on standard error, and the report on standard output."""

import re
import sys
from collections.abc import Iterator

from reviews.core.loop_state import Standing
from reviews.fix_loop.report import LoopFinding, LoopReport, RoundReport

# A model or a file name could otherwise send escape codes to the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class FixReport(LoopReport):
    saved: str | None  # the ref that holds the files as they were before the first fix
    pull_request: str | None = None  # its address


def say(line: str) -> None:
    print(_CONTROL.sub(" ", line), file=sys.stderr, flush=True)


def how_to_restore(ref: str) -> str:
    return f"Your files from before the first fix are saved. To restore: git restore -s {ref} :/"


def round_line(one: RoundReport) -> str:
    counts = {standing: len(getattr(one, standing)) for standing in Standing}
    moves = ", ".join(f"{count} {standing}" for standing, count in counts.items() if count)
    return f"Round {one.round}: {one.verdict}. {one.summary}{f'; {moves}' if moves else ''}."


def as_text(report: FixReport) -> str:
    return "\n".join(_CONTROL.sub(" ", line) for line in _text_lines(report))


def _text_lines(report: FixReport) -> Iterator[str]:
    sections = {
        "Rounds": [round_line(one) for one in report.history],
        "Resolved": [_finding_line(finding) for finding in report.resolved],
        "Advice": [_finding_line(finding) for finding in report.advice],
        "Still open": [_finding_line(finding) for finding in report.open],
    }
    for title, lines in sections.items():
        if lines:
            yield from (f"{title}:", *(f"  {line}" for line in lines), "")
    yield f"{report.outcome} in round {report.rounds}. {report.reason}".strip()
    if report.saved and report.reason:
        yield how_to_restore(report.saved)
    if report.pull_request:
        yield f"Pull request: {report.pull_request}"


def _finding_line(finding: LoopFinding) -> str:
    rule = f" [{finding.rule_id}]" if finding.rule_id else ""
    notable = finding.standing in (Standing.SILENCED, Standing.RETURNED)
    note = f" ({finding.standing})" if notable else ""
    return f"{finding.file}:{finding.line}: {finding.severity}: {finding.description}{rule}{note}"
