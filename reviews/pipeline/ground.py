"""Stage 3: what the model should know beside the diff, within one budget."""

from dataclasses import replace

from reviews.pipeline.agenda import Agenda
from reviews.pipeline.analyse import Checks, masked
from reviews.pipeline.findings import Source
from reviews.pipeline.prompting import Briefing
from reviews.pipeline.recall import Recall
from reviews.pipeline.routing import Route
from reviews.pipeline.rulebook import Rulebook
from reviews.pipeline.screening import size_of
from reviews.pipeline.selection import Selection, Skip
from rules.relevance import prompt_size

CHARACTERS_PER_TOKEN = 4
# Of the context's room. What one part leaves goes to the next.
RULES_SHARE = 1 / 2
HISTORY_SHARE = 1 / 3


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
    room = min(context.max_tokens * CHARACTERS_PER_TOKEN, request.gateway.prompt_budget // 2)
    rules = rulebook.for_prompt(agenda.files, int(room * RULES_SHARE))
    room -= sum(map(prompt_size, rules))
    checked = [each for each in checks.early_findings() if not rulebook.objection(each)]
    standing = [old.finding for old in agenda.earlier if old.intact]
    minimal = Briefing(
        change=replace(checks.scan.change, title="", description=""),
        paths=(),
        known=[
            *(masked(finding, checks.scan.mask) for finding in checked),
            *(each for each in standing if each.source is Source.MODEL and not each.blocks),
        ],
        incremental=bool(agenda.seen.files),
        focus=route.classification.category if route.classification.trusted else None,
        # In a fixed order, so that a provider can cache the start of the prompt.
        rules=sorted(rules, key=lambda rule: rule.id),
    )
    if request.gateway.minimum_context or request.gateway.refusal or request.model_ban:
        return minimal

    examples = []
    for example in recall.examples_for(agenda.pieces):
        if example.size <= room and screen.admits(example.file, example.code, example.tags):
            examples.append(example)
            room -= example.size
    past = request.module_history if context.max_snippets else None
    history = screen.fitted(
        past.snippets(agenda.substantial) if past else (), int(room * HISTORY_SHARE)
    )
    history = history[: context.max_snippets]
    room -= sum(map(size_of, history))
    ignored = selection.paths_skipped_as(Skip.IGNORED)
    return replace(
        minimal,
        change=checks.scan.change,
        paths=[file.path for file in request.change.diff.files if file.path not in ignored],
        examples=examples,
        history=history,
        related=screen.fitted([*route.survey.snippets, *recall.neighbours()], room),
    )
