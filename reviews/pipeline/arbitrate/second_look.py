"""Before a model's findings block a merge, one fresh conversation checks them all."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from uuid import UUID

from agnus.gateway import ModelFailed, Prompt, Usage
from reviews.pipeline.arbitrate.rulings import RULINGS_SCHEMA, Ruling, parse_rulings
from reviews.pipeline.ask.calls import MAX_BATCH_CHARACTERS
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.batches import Piece
from reviews.pipeline.findings import Finding
from reviews.pipeline.ground.excerpts import Excerpts
from reviews.pipeline.prompting import MAX_TITLE, PROMPTS, characters_in, identity_of
from reviews.pipeline.readable import ReadableCode
from reviews.pipeline.request import Request
from reviews.pipeline.result import SecondOpinion
from reviews.pipeline.screening import Screen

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
