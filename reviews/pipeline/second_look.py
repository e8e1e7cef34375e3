"""Before a model's finding blocks a merge, a second call tries to refute it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress

from agnus.gateway import ModelFailed, Prompt, UnusableReply, Usage
from agnus.gateway.json_replies import object_with, strict_object
from reviews.pipeline.context import Snippet, SnippetKind
from reviews.pipeline.findings import Finding, Reason, Source, Suppressed
from reviews.pipeline.listing import Listings
from reviews.pipeline.prompting import PROMPTS
from reviews.pipeline.request import Request
from reviews.pipeline.screening import Screen

MAX_SECOND_LOOKS = 10
MAX_CHARACTERS = 20_000
MAX_REASON = 500
LINES_AROUND = 25

_SCHEMA = strict_object(refuted={"type": "boolean"}, reason={"type": "string"})


class SecondLook:
    def __init__(
        self, request: Request, listings: Listings, screen: Screen, pool: Executor
    ) -> None:
        self._request, self._listings, self._screen, self._pool = request, listings, screen, pool
        self._gateway = request.gateway.routed(purpose="second look")
        self._looks_left = MAX_SECOND_LOOKS
        self.usage = Usage()

    def refuted(self, findings: Sequence[Finding], *, doubted: bool = False) -> list[Suppressed]:
        """`findings` come most important first. One with no usable answer is kept.

        `doubted` findings resemble a refuted one, and are looked at even if they do not block.
        """
        setting = self._request.settings.second_look
        if setting == "off":
            return []
        remarks = [finding for finding in findings if finding.source is Source.MODEL]
        chosen = [each for each in remarks if each.blocks or doubted or setting == "all"]
        chosen = chosen[: self._looks_left]
        self._looks_left -= len(chosen)
        prompts = [self._prompt(finding) for finding in chosen]
        refuted = []
        for finding, (why, usage) in zip(chosen, self._pool.map(self._ask, prompts), strict=True):
            self.usage += usage
            if why is not None:
                detail = f"A second look refuted it. {self._screen.mask(why)}".strip()
                refuted.append(Suppressed(finding=finding, reason=Reason.REFUTED, detail=detail))
        return refuted

    def _ask(self, prompt: Prompt) -> tuple[str | None, Usage]:
        try:
            answer = self._gateway.ask(
                prompt, _refutation, deadline=self._request.deadline, retries=0
            )
        except ModelFailed as failure:
            return None, failure.usage
        return answer.value, answer.usage

    def _prompt(self, finding: Finding) -> Prompt:
        graph = None if self._gateway.minimum_context else self._request.graph
        found = graph.around(finding.file, finding.line) if graph else ()
        room = min(MAX_CHARACTERS, self._gateway.prompt_budget // 2)
        snippets = self._screen.fitted(found, room)
        if not any(snippet.kind is SnippetKind.FUNCTION for snippet in snippets):
            snippets = [self._lines_around(finding), *snippets]
        rule = next((each for each in self._request.standards if each.id == finding.rule_id), None)
        user = PROMPTS.get_template("second_look.md").render(
            finding=finding, snippets=snippets, rule=rule
        )
        system = PROMPTS.get_template("second_look_system.md").render()
        return Prompt(system=system, user=user, schema=_SCHEMA, schema_name="second_look")

    def _lines_around(self, finding: Finding) -> Snippet:
        reach = 3 if self._gateway.minimum_context else LINES_AROUND
        first = max(finding.line - reach, 1)
        # Whole lines: a clipped one could lack the very code that the finding is about.
        lines = self._listings[finding.file].lines
        numbers = range(first, finding.last_line + reach + 1)
        code = "\n".join(lines.get(number, "") for number in numbers).rstrip()
        return Snippet(kind=SnippetKind.FUNCTION, source=finding.file, line=first, text=code)


def _refutation(text: str) -> str | None:
    """The reason, if the reply plainly refutes the finding."""
    with suppress(UnusableReply):
        reply = object_with(text, "refuted")
        if reply["refuted"] is True:
            return str(reply.get("reason") or "")[:MAX_REASON]
    return None
