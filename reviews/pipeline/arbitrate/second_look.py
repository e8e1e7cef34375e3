"""Before a model's findings block a merge, one fresh conversation checks them all."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from agnus.gateway import ModelFailed, Prompt, UnusableReply, Usage
from agnus.gateway.json_replies import object_with, strict_object
from agnus.vocabulary import Severity
from reviews.core.batches import Piece
from reviews.core.finding import Finding
from reviews.core.request import Request
from reviews.core.result import SecondOpinion
from reviews.pipeline.ask.calls import MAX_BATCH_CHARACTERS
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.classify.screen import Screen
from reviews.pipeline.ground import reply_fields as read
from reviews.pipeline.ground.excerpts import Excerpts
from reviews.pipeline.ground.prompt import MAX_TITLE, PROMPTS, characters_in, identity_of
from reviews.pipeline.ground.readable import ReadableCode

# The answer of a second look. What is unclear in it changes nothing.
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


MAX_FINDINGS = 50
MAX_ROUNDS = 2
LINES_AROUND, FEWEST_LINES_AROUND = 12, 3


class SecondLook:
    def __init__(
        self, screen: Screen, code: ReadableCode, excerpts: Excerpts, tools: Tools, depth: int
    ) -> None:
        self._request: Request = screen.request
        self._mask, self._code, self._excerpts, self._tools = screen.mask, code, excerpts, tools
        self._rounds = min(depth, MAX_ROUNDS)
        self.usage = Usage()
        self.opinions: list[SecondOpinion] = []
        self.retry_after: float | None = None

    def rulings(
        self, findings: Sequence[Finding], doubts: Mapping[UUID, str]
    ) -> dict[UUID, Ruling]:
        """`findings` come most important first. One with no usable ruling is left out."""
        if not findings:
            return {}
        findings, prompt = self._fitted(findings[:MAX_FINDINGS], doubts)
        gateway = self._request.gateway.routed(purpose="second look", tags=self._code.tags)
        try:
            answer = gateway.ask(
                prompt,
                parse_rulings,
                investigation=self._tools.for_rounds(self._rounds),
                deadline=self._request.deadline,
            )
        except ModelFailed as failure:
            self.usage += failure.usage
            self.retry_after = failure.retry_after
            self._note(findings, {}, str(failure))
            return {}
        self.usage += answer.usage
        numbered = enumerate(findings, 1)
        rulings = {
            f.id: answer.value[n].masked(self._mask) for n, f in numbered if n in answer.value
        }
        self._note(findings, rulings, "The answer left it out.")
        return rulings

    def _note(self, findings: Sequence[Finding], rulings: Mapping[UUID, Ruling], why: str) -> None:
        for finding in findings:
            ruling = rulings.get(finding.id)
            verdict, reason = (ruling.verdict, ruling.reason) if ruling else ("unchecked", why)
            self.opinions.append(SecondOpinion(place=finding.place, verdict=verdict, reason=reason))

    def _fitted(
        self, findings: Sequence[Finding], doubts: Mapping[UUID, str]
    ) -> tuple[Sequence[Finding], Prompt]:
        """With less code if need be, and then with fewer findings."""
        room = min(self._request.gateway.prompt_budget * 3 // 4, MAX_BATCH_CHARACTERS)
        whole = not (self._code.changed_only or self._rounds)  # with tools, it reads what it needs
        while True:
            prompt = self._prompt(findings, doubts, whole=whole)
            if characters_in(prompt) <= room or (len(findings) == 1 and not whole):
                return findings, prompt
            findings, whole = findings if whole else findings[: len(findings) // 2], False

    def _prompt(
        self, findings: Sequence[Finding], doubts: Mapping[UUID, str], *, whole: bool
    ) -> Prompt:
        request = self._request
        title = "" if self._code.changed_only else self._mask(request.change.title)[:MAX_TITLE]
        user = PROMPTS.get_template("second_look.md").render(
            title=title,
            findings=findings,
            doubts=doubts,
            rules={each.id: each.content.statement for each in request.standards},
            pieces=self._pieces(findings, whole=whole),
        )
        return Prompt(
            system=PROMPTS.get_template("second_look_system.md").render(scale=request.scale),
            user=user,
            schema=RULINGS_SCHEMA,
            schema_name="second_look",
            identity=identity_of([(each.place, each.description) for each in findings]),
        )

    def _pieces(self, findings: Sequence[Finding], *, whole: bool) -> list[Piece]:
        places: dict[str, list[int]] = defaultdict(list)
        for finding in findings:
            places[finding.file] += range(finding.line, finding.last_line + 1)
            if finding.related_file:
                places[finding.related_file].append(finding.related_line)
        reach = FEWEST_LINES_AROUND if self._code.changed_only else LINES_AROUND
        around = self._excerpts.around
        pieces = (around(path, lines, reach=reach, whole=whole) for path, lines in places.items())
        return [piece for piece in pieces if piece.rows]
