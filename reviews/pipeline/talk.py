"""Answering a comment, or describing a change. The model reads as a review does, and no further."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from textwrap import dedent
from typing import Any

from agnus.gateway import ModelFailed, Prompt, UnusableReply
from agnus.gateway.json_replies import Fields, object_with, strict_object
from agnus.redaction.secrets import mask_path, with_paths_masked
from reviews.analysers.secrets.scan import scan_secrets
from reviews.core.batches import Piece, diff_piece, title_of
from reviews.core.finding import Finding
from reviews.core.identity import found_again
from reviews.core.listing import Listings
from reviews.core.request import Request
from reviews.core.talk import Outcome, Question, Response
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.analyse.selection import select_files
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.classify.agenda import sendable
from reviews.pipeline.classify.screen import Screen, tags_of_change
from reviews.pipeline.ground import reply_fields as read
from reviews.pipeline.ground.briefing import instructions_for
from reviews.pipeline.ground.excerpts import Excerpts
from reviews.pipeline.ground.prompt import (
    MAX_DESCRIPTION,
    MAX_KNOWN_FINDINGS,
    MAX_TITLE,
    PROMPTS,
    characters_in,
)
from reviews.pipeline.ground.readable import ReadableCode, Unreadable

DEPTH = 4
LINES_AROUND, FEWEST_LINES_AROUND = 12, 3
MAX_CODE, MAX_RULES, MAX_MESSAGE, MAX_ANSWER = 40_000, 8000, 4000, 4000  # characters
MAX_FILES_NAMED = 100
FEWEST_ROWS = 20  # worth showing of a file
MAX_LINES_SHOWN, MAX_LINE_SHOWN = 15, 300

_OUTCOMES = {
    "answer": Outcome.ANSWERED,
    "withdraw": Outcome.WITHDRAWN,
    "hold": Outcome.HELD,
    "silence": Outcome.SILENT,
}
_TEXT, _NUMBER = {"type": ["string", "null"]}, {"type": ["integer", "null"]}
_SCHEMAS = {
    "answer": strict_object(
        answer=_TEXT,
        outcome={"type": "string", "enum": list(_OUTCOMES)},
        finding=_TEXT,
        file=_TEXT,
        line=_NUMBER,
        end_line=_NUMBER,
        convention=_TEXT,
    ),
    "describe": strict_object(title={"type": "string"}, description={"type": "string"}),
}


class Talk:
    """`answer` and `describe` raise ModelFailed."""

    def __init__(self, request: Request) -> None:
        selection = select_files(with_paths_masked(request.change), request.settings)
        scan = scan_secrets(selection.change)
        chosen = {file.path for file in (*selection.files, *selection.structural)}
        self._change, self._mask = scan.change, scan.mask
        self._files = [sendable(each) for each in scan.change.diff.files if each.path in chosen]
        tags = tags_of_change(request, scan.change, self._files)
        gateway = request.gateway.routed(tags=tags, max_calls=request.max_model_calls)
        self._request = replace(request, change=selection.change, gateway=gateway)
        self._screen = Screen(request=self._request, tags=tags, mask=scan.mask)
        self._code = ReadableCode(self._request, scan.change)
        self._tools = Tools(self._code, scan.mask)

    def answer(self, question: Question) -> Response:
        question = replace(question, findings=list(map(self._as_it_stands, question.findings)))
        places = [(each.file, range(each.line, each.last_line + 1)) for each in question.findings]
        if question.path and not places:
            places = [(mask_path(question.path), range(question.line, question.line + 1))]
        excerpts, is_minimal = Excerpts(self._files, self._code, None), self._code.changed_only
        reach = FEWEST_LINES_AROUND if is_minimal else LINES_AROUND
        pieces = [
            excerpts.around(path, lines, reach=reach, whole=not is_minimal)
            for path, lines in dict(places).items()
        ]
        messages = [
            replace(each, text=read.clipped(self._mask(each.text), MAX_MESSAGE))
            for each in question.messages
        ]
        others = question.others[:MAX_KNOWN_FINDINGS]
        said = {"question": question, "messages": messages, "others": others}
        response = self._ask("answer", question.identity, self._read_answer, pieces, said)
        if response.outcome is Outcome.HELD and question.findings and not response.code:
            held = question.findings[0]
            return self._showing(response, held.file, held.line, held.last_line)
        return response

    def _as_it_stands(self, finding: Finding) -> Finding:
        """The head may be newer than its review. An ignored file's code stays home."""
        if not self._code.allows(finding.file):
            return replace(finding, code="")
        listings = Listings(self._change, unmasked_base=self._request.change.before)
        return replace(found_again(finding, listings).finding, code=finding.code)

    def describe(self, identity: str) -> Response:
        return self._ask("describe", identity, self._read_description, (), {})

    def _ask(
        self,
        kind: str,
        identity: str,
        parse: Callable[[str], Response],
        pieces: Sequence[Piece],
        said: dict[str, Any],
    ) -> Response:
        request = self._request
        # What was opened for the excerpts may have tags of its own.
        gateway = request.gateway.routed(purpose=kind, tags=self._code.tags)
        if not gateway.endpoint:
            raise ModelFailed(gateway.refusal)
        prompt = self._prompt(kind, (), said)
        room = min(gateway.prompt_budget * 2 // 3 - characters_in(prompt), MAX_CODE)
        shown = []
        for piece in pieces or map(diff_piece, self._files):
            start = piece
            while start.size > room and len(start.rows) > FEWEST_ROWS:
                start = replace(start.halves()[0], heading=f"{piece.heading} (its start only)")
            if start.rows and start.size <= room:
                shown.append(start)
                room -= start.size
        depth = DEPTH if request.settings.depth is None else request.settings.depth
        answer = gateway.ask(
            replace(self._prompt(kind, shown, said), identity=identity),
            parse,
            investigation=self._tools.for_rounds(depth),
            deadline=request.deadline,
        )
        return replace(
            answer.value,
            model=answer.model,
            usage=answer.usage,
            lookups=tuple(self._tools.lookups),
            tags=tuple(sorted(gateway.tags | self._code.tags)),
        )

    def _prompt(self, kind: str, pieces: Sequence[Piece], said: dict[str, Any]) -> Prompt:
        request, is_minimal = self._request, self._code.changed_only
        shown = {piece.path for piece in pieces}
        files = [file for file in self._files if file.path in shown] or self._files
        room = min(MAX_RULES, request.gateway.prompt_budget // 8)
        rules = Rulebook(request.standards).for_prompt(files, room, room)
        user = PROMPTS.get_template(f"{kind}.md").render(
            title="" if is_minimal else self._change.title[:MAX_TITLE],
            description="" if is_minimal else self._change.description[:MAX_DESCRIPTION],
            changed=[title_of(file) for file in self._files[:MAX_FILES_NAMED]],
            issues=() if is_minimal else self._screen.fitted(request.linked_issues(), room),
            pieces=pieces,
            rules=rules,
            instructions=instructions_for(request, [each.path for each in files], self._screen),
            **said,
        )
        system = PROMPTS.get_template(f"{kind}_system.md").render(
            language=request.settings.language
        )
        return Prompt(system=system, user=user, schema=_SCHEMAS[kind], schema_name=kind)

    def _read_answer(self, reply: str) -> Response:
        fields = object_with(reply, "outcome")
        if not (outcome := _OUTCOMES.get(read.verbatim(fields["outcome"]).strip().lower())):
            raise UnusableReply(f'its "outcome" is none of {", ".join(_OUTCOMES)}')
        text = self._text(fields, "answer")
        if not text and outcome is not Outcome.SILENT:
            raise UnusableReply('it has no "answer"')
        response = Response(
            outcome=outcome,
            text="" if outcome is Outcome.SILENT else text,
            finding=read.verbatim(fields.get("finding")).strip()[:40],
            convention=self._text(fields, "convention"),
        )
        first, last = (read.lines(fields.get(key))[0] for key in ("line", "end_line"))
        return self._showing(response, read.verbatim(fields.get("file")).strip(), first, last)

    def _showing(self, response: Response, path: str, first: int, last: int) -> Response:
        """With these lines, taken from the file itself, so that no quote can be made up."""
        try:
            lines = self._code.open(path).lines if path and first else ()
        except Unreadable:
            return response
        chosen = lines[first - 1 : max(first, last)][:MAX_LINES_SHOWN]
        if not (code := dedent("\n".join(line[:MAX_LINE_SHOWN] for line in chosen))).strip():
            return response
        return replace(response, file=path, line=first, code=code)

    def _read_description(self, reply: str) -> Response:
        fields = object_with(reply, "description")
        title = read.clipped(" ".join(self._text(fields, "title").split()), MAX_TITLE)
        if not (title and (text := self._text(fields, "description"))):
            raise UnusableReply('it lacks a "title" or a "description"')
        return Response(outcome=Outcome.DESCRIBED, title=title, text=text)

    def _text(self, fields: Fields, key: str) -> str:
        return read.clipped(self._mask(read.verbatim(fields.get(key))), MAX_ANSWER)
