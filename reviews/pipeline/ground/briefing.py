"""What the model should know beside the diff, within one budget."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from agnus.config.sections import PathInstructions
from agnus.diffs import FileDiff, LineKind
from reviews.core.batches import quoted, title_of
from reviews.core.enclosing import DECLARATION
from reviews.core.finding import Source
from reviews.core.request import History, Request, Snippet
from reviews.core.result import Skip
from reviews.pipeline.analyse.checks import Checks, masked
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.analyse.selection import Selection
from reviews.pipeline.classify.agenda import Agenda
from reviews.pipeline.classify.route import Route
from reviews.pipeline.classify.screen import ROW_PREFIX, Screen, size_of
from reviews.pipeline.ground.prompt import Briefing
from reviews.pipeline.ground.recall import Recall
from rules.relevance import prompt_size

CHARACTERS_PER_TOKEN = 4
# Of the context's room. What one part leaves goes to the next.
RULES_SHARE = 1 / 2
GUIDES_SHARE = 1 / 2
MESSAGES_SHARE = 1 / 4
ISSUES_SHARE = 1 / 3
INSTRUCTIONS_SHARE = 1 / 8  # of the window
HISTORY_SHARE = 1 / 3
OUTLINES_SHARE = 1 / 20  # of the window
ROOM_FOR_A_WALKTHROUGH = 16_000  # characters
MAX_OUTLINES = 8000  # characters
MAX_DECLARATIONS = 6  # in one file's outline
MIN_CLIPPED = 500  # characters; a shorter start of a text is not worth showing


def brief(
    route: Route,
    selection: Selection,
    checks: Checks,
    agenda: Agenda,
    recall: Recall,
    rulebook: Rulebook,
) -> Briefing:
    request, screen = route.request, route.screen
    context = request.settings.context
    # The diff always has at least half of the window.
    half = request.gateway.prompt_budget // 2
    room = min(context.max_tokens * CHARACTERS_PER_TOKEN, half)
    rules = rulebook.for_prompt(agenda.files, int(room * RULES_SHARE), half)
    # Blocking rules past their share come on top, as far as the window has room.
    taken = sum(map(prompt_size, rules))
    room = min(room - min(taken, int(room * RULES_SHARE)), half - taken)
    checked = [each for each in checks.early_findings() if not rulebook.objection(each)]
    standing = [old.finding for old in agenda.earlier if old.intact]
    minimal = Briefing(
        change=replace(checks.scan.change, title="", description=""),
        scale=request.scale,
        known=[
            *(masked(finding, checks.scan.mask) for finding in checked),
            *(each for each in standing if each.source is Source.MODEL and not each.blocks),
        ],
        incremental=bool(agenda.seen.files),
        has_room=request.gateway.prompt_budget >= ROOM_FOR_A_WALKTHROUGH,
        language=request.settings.language,
        instructions=instructions_for(request, [piece.path for piece in agenda.pieces], screen),
        regulated=bool(route.tags),
        # In a fixed order, so that a provider can cache the start of the prompt.
        rules=sorted(rules, key=lambda rule: rule.id),
    )
    if request.gateway.minimum_context or request.gateway.refusal or request.model_ban:
        return minimal

    past = request.module_history
    guides = _clipped(past.guides(agenda.files) if past else (), screen, int(room * GUIDES_SHARE))
    room -= sum(map(size_of, guides))
    said = f"{checks.scan.change.title}\n{checks.scan.change.description}".split()
    own = (each for each in past.own_messages() if each.text.split() != said) if past else ()
    messages = _clipped(own, screen, int(room * MESSAGES_SHARE))
    room -= sum(map(size_of, messages))
    issues = _clipped(request.linked_issues(), screen, int(room * ISSUES_SHARE))
    room -= sum(map(size_of, issues))
    so_far = _summary_so_far(request.history) if minimal.incremental else ""
    if len(so_far) > room or not screen.admits("", so_far, request.history.tags):
        so_far = ""
    room -= len(so_far)
    examples = []
    for example in recall.examples_for(agenda.pieces):
        if example.size <= room and screen.admits(example.file, example.code, example.tags):
            examples.append(example)
            room -= example.size
    found = past.snippets(agenda.substantial) if past and context.max_snippets else ()
    history = screen.fitted(found, int(room * HISTORY_SHARE))[: context.max_snippets]
    room -= sum(map(size_of, history))
    outlines = {file.path: _outline(file) for file in agenda.files}
    for note in selection.skipped:
        if note.reason != Skip.IGNORED:
            outlines.setdefault(note.path, f"{quoted(note.path)} ({note.reason})")
    return replace(
        minimal,
        change=checks.scan.change,
        guides=guides,
        messages=messages,
        issues=issues,
        so_far=so_far,
        outlines=outlines,
        outlines_room=min(int(request.gateway.prompt_budget * OUTLINES_SHARE), MAX_OUTLINES),
        examples=examples,
        history=history,
        related=screen.fitted(route.survey.snippets, room),
    )


def instructions_for(
    request: Request, paths: Sequence[str], screen: Screen
) -> list[PathInstructions]:
    room = int(request.gateway.prompt_budget * INSTRUCTIONS_SHARE)
    return [
        each.model_copy(update={"text": screen.mask(each.text)})
        for each in request.settings.instructions_for(paths)
        if (room := room - len(each.text) - sum(map(len, each.paths))) >= 0
    ]


def _summary_so_far(history: History) -> str:
    told = history.walkthrough
    areas = [{"title": a.title, "files": a.files, "change": a.text} for a in told.areas]
    summary = {"summary": history.overview, "areas": areas, "unmet": told.unmet}
    return json.dumps(summary, ensure_ascii=False) if history.overview else ""


def _clipped(snippets: Iterable[Snippet], screen: Screen, room: int) -> list[Snippet]:
    """As they stand, while there is room. Of the first that does not fit, its first lines."""
    chosen: list[Snippet] = []
    for snippet in snippets:
        if not screen.admits(snippet.path, snippet.text, snippet.tags):
            continue
        whole = replace(snippet, text=screen.mask(snippet.text))
        if size_of(whole) > room:
            start = replace(
                whole, text="\n".join(_first_lines(whole, room)), about="its start only"
            )
            return [*chosen, start] if len(start.text) >= MIN_CLIPPED else chosen
        chosen.append(whole)
        room -= size_of(whole)
    return chosen


def _first_lines(snippet: Snippet, room: int) -> Iterator[str]:
    room -= size_of(replace(snippet, text=""))
    return (
        line
        for line in snippet.text.split("\n")
        if (room := room - len(line) - ROW_PREFIX - 1) >= 0
    )


def _outline(file: FileDiff) -> str:
    """What the other parts need to know of a file: the declarations that come and go."""
    changed = [line for line in file.lines() if line.kind is not LineKind.CONTEXT]
    added = sum(line.kind is LineKind.ADDED for line in changed)
    declared = [
        f"{line.kind}{line.text.strip()}"
        for line in changed
        if len(line.text) <= 200 and DECLARATION.match(line.text)
    ]
    within = dict.fromkeys(f"in {hunk.heading}" for hunk in file.hunks if hunk.heading)
    rows = (f"\n      {each}" for each in [*declared, *within][:MAX_DECLARATIONS])
    return f"{title_of(file)}: {added} added, {len(changed) - added} removed{''.join(rows)}"
