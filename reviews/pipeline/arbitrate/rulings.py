"""The answer of a second look. What is unclear in it changes nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from agnus.gateway import UnusableReply
from agnus.gateway.json_replies import object_with, strict_object
from agnus.vocabulary import Severity
from reviews.pipeline import reply_fields as read

MAX_REASON = 500
CONFIRM, LOWER, REFUTE = "confirm", "lower", "refute"

RULINGS_SCHEMA = strict_object(
    verdicts={
        "type": "array",
        "items": strict_object(
            id={"type": "string"},
            reason={"type": "string"},
            verdict={"type": "string", "enum": [CONFIRM, LOWER, REFUTE]},
            severity={"type": ["string", "null"]},
            file={"type": ["string", "null"]},
            line={"type": ["integer", "null"]},
        ),
    }
)
_SPELLINGS = {
    spelling: verdict
    for verdict in (CONFIRM, LOWER, REFUTE)
    for spelling in (verdict, f"{verdict.removesuffix('e')}ed")
}


@dataclass(frozen=True, kw_only=True)
class Ruling:
    verdict: str
    reason: str
    severity: Severity  # if it lowers
    file: str  # if it corrects the place
    line: int

    def masked(self, mask: Callable[[str], str]) -> "Ruling":
        return replace(self, reason=read.clipped(mask(self.reason), MAX_REASON))


def parse_rulings(text: str) -> dict[int, Ruling]:
    """By the finding's number. One that is ruled on twice, in different ways, is left out."""
    listed = object_with(text, "verdicts")["verdicts"]
    if not isinstance(listed, list):
        raise UnusableReply('its "verdicts" is not a list')
    found: dict[int, list[Ruling]] = {}
    for fields in (each for each in listed if isinstance(each, dict)):
        label = re.fullmatch(r"F?([0-9]{1,3})", str(fields.get("id")).strip().upper())
        verdict = _SPELLINGS.get(read.verbatim(fields.get("verdict")).strip().lower())
        if label and verdict:
            ruling = Ruling(
                verdict=verdict,
                reason=read.verbatim(fields.get("reason")),
                severity=read.severity(fields.get("severity")) or Severity.WARNING,
                file=read.verbatim(fields.get("file")).strip(),
                line=read.lines(fields.get("line"))[0],
            )
            found.setdefault(int(label[1]), []).append(ruling)
    return {n: given[0] for n, given in found.items() if len({r.verdict for r in given}) == 1}
