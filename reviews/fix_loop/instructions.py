"""What a coding agent is told to fix."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from agnus.text_templates import text_templates
from agnus.vocabulary import Severity
from reviews.core.loop_state import LoopState, Standing, Tracked

_TEMPLATES = text_templates("reviews.fix_loop", "templates")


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
    return [_instruction(each) for each in (*state.blockers, *state.advice)]


def as_text(instructions: Sequence[Instruction]) -> str:
    return _TEMPLATES.get_template("instructions.md").render(
        blockers=[each for each in instructions if each.blocking],
        advice=[each for each in instructions if not each.blocking],
        quote=_quoted,
    )


def _quoted(text: str) -> str:
    """A JSON string on one line, with nothing in it that the eye would miss."""
    literal = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in literal)


def _instruction(tracked: Tracked) -> Instruction:
    finding = tracked.finding
    return Instruction(
        fingerprint=finding.fingerprint,
        file=finding.file,
        line=finding.line,
        end_line=finding.end_line,
        severity=finding.severity,
        blocking=finding.blocks,
        standing=tracked.standing,
        problem=finding.description,
        related=finding.related_place or None,
        rule=finding.rule_id,
        code=finding.code,
        suggestion=finding.suggestion,
        replacement=finding.replacement,
    )
