"""A loop as the API and `agnus fix` show it, and what its coding agent is told to fix."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from pydantic import BaseModel

from agnus.text_templates import text_templates
from agnus.vocabulary import Severity
from reviews.core.finding import Finding
from reviews.core.loop_state import LoopState, Outcome, Round, Standing, Tracked
from reviews.core.report import ReportedFinding
from reviews.core.result import Verdict

MAX_COPIED_CODE = 1000
# Bots read a comment raw, code blocks included. These occur only in the text's JSON strings.
_ACTIVE = re.compile(r"@(?=\w)|<(?=[\w!/])|!(?=\[)")

_TEMPLATES = text_templates("reviews.fix_loop", "templates")


class LoopFinding(ReportedFinding):
    standing: Standing


class RoundReport(BaseModel):
    """The lists hold fingerprints."""

    round: int
    verdict: Verdict
    summary: str
    new: list[str]
    open: list[str]
    resolved: list[str]
    returned: list[str]
    silenced: list[str]


class LoopReport(BaseModel):
    outcome: Outcome
    reason: str
    rounds: int  # reviews so far
    max_rounds: int  # fixes allowed
    open: list[LoopFinding]  # every blocker that remains, silenced or not
    resolved: list[LoopFinding]
    silenced: list[LoopFinding]
    advice: list[LoopFinding]
    history: list[RoundReport]


def report_of(state: LoopState) -> LoopReport:
    return LoopReport(
        outcome=state.outcome,
        reason=state.reason,
        rounds=len(state.rounds),
        max_rounds=state.max_rounds,
        open=_reported(state.blockers),
        resolved=_reported(state.resolved),
        silenced=_reported(each for each in state.blockers if each.standing is Standing.SILENCED),
        advice=_reported(state.advice),
        history=[round_report(each) for each in state.rounds],
    )


def round_report(one: Round) -> RoundReport:
    fingerprints: dict[str, list[str]] = {standing: [] for standing in Standing}
    for fingerprint, standing in one.standings.items():
        fingerprints[standing].append(fingerprint)
    return RoundReport(round=one.number, verdict=one.verdict, summary=one.summary, **fingerprints)


def _reported(tracked: Iterable[Tracked]) -> list[LoopFinding]:
    return [LoopFinding(**asdict(each.finding), standing=each.standing) for each in tracked]


@dataclass(frozen=True, kw_only=True)
class Instruction:
    fingerprint: str
    file: str
    line: int  # 0 for the file as a whole
    end_line: int | None
    severity: Severity
    blocking: bool  # else it is advice
    standing: Standing
    problem: str
    related: str | None = None  # another place where the problem shows
    rule: str | None
    code: str  # the flagged lines, with secrets masked
    suggestion: str | None  # the suggested change, in words
    replacement: str | None  # and as code to stand in place of the flagged lines


def instructions_for(state: LoopState) -> list[Instruction]:
    """Blockers first, then advice."""
    return [_instruction(each.finding, each.standing) for each in (*state.blockers, *state.advice)]


def as_text(instructions: Sequence[Instruction]) -> str:
    return _TEMPLATES.get_template("instructions.md").render(
        blockers=[each for each in instructions if each.blocking],
        advice=[each for each in instructions if not each.blocking],
        quote=_quoted,
    )


def to_copy(findings: Sequence[Finding]) -> str:
    """For a person to hand to an agent. They chose it, so even advice is to be fixed."""
    shortened = (replace(each, code=each.code[:MAX_COPIED_CODE]) for each in findings)
    listed = (_instruction(each, Standing.NEW) for each in shortened)
    text = as_text([replace(each, blocking=True) for each in listed])
    return _ACTIVE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", text)


def _quoted(text: str) -> str:
    """A JSON string on one line, with nothing in it that the eye would miss."""
    literal = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in literal)


def _instruction(finding: Finding, standing: Standing) -> Instruction:
    return Instruction(
        fingerprint=finding.fingerprint,
        file=finding.file,
        line=finding.line,
        end_line=finding.end_line,
        severity=finding.severity,
        blocking=finding.blocks,
        standing=standing,
        problem=finding.description,
        related=finding.related_place or None,
        rule=finding.rule_id,
        code=finding.code,
        suggestion=finding.suggestion,
        replacement=finding.replacement,
    )
