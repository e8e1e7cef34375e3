"""The pipeline: from a change to findings and a verdict."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from agnus.diffs import Diff
from agnus.redaction.secrets import with_paths_masked
from agnus.threads import ContextPool
from reviews.analysers.process import stopping_tools
from reviews.core.batches import Opinion
from reviews.core.listing import Listings
from reviews.core.request import History, Request
from reviews.core.result import Result
from reviews.core.walkthrough import Walkthrough
from reviews.pipeline.analyse.checks import masked, start_checks
from reviews.pipeline.analyse.rulebook import NO_ROOM, Rulebook
from reviews.pipeline.analyse.selection import select_files, without_files
from reviews.pipeline.arbitrate.arbitration import Arbitration
from reviews.pipeline.arbitrate.carried import Resolver
from reviews.pipeline.arbitrate.fix_rounds import with_silenced
from reviews.pipeline.arbitrate.places import Places
from reviews.pipeline.arbitrate.quotes import Quotes
from reviews.pipeline.arbitrate.second_look import SecondLook
from reviews.pipeline.ask.calls import ask_model
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.classify.agenda import Agenda, plan_agenda
from reviews.pipeline.classify.route import route_change
from reviews.pipeline.ground.briefing import brief
from reviews.pipeline.ground.excerpts import Excerpts
from reviews.pipeline.ground.prompt import Briefing
from reviews.pipeline.ground.readable import ReadableCode
from reviews.pipeline.ground.recall import Recall
from reviews.pipeline.ledger import account
from reviews.pipeline.receipt import Stopwatch, with_investigation, write_receipt

CHECKS_AT_ONCE = 8
CALLS_AT_ONCE = 4


def review_change(request: Request) -> tuple[Result, Diff]:
    """The result, and the diff with its secrets masked."""
    timed, rulebook = Stopwatch(), Rulebook(request.standards)
    with (
        ContextPool(CHECKS_AT_ONCE) as checkers,
        ContextPool(CALLS_AT_ONCE) as callers,
        stopping_tools(),
    ):
        with timed("analyse"):
            selection = select_files(with_paths_masked(request.change), request.settings)
            selection = without_files(selection) if request.is_skipped else selection
            request = replace(request, change=selection.change)
            checks = start_checks(request, selection, rulebook, checkers)
            change = checks.scan.change
            listings = Listings(change, unmasked_base=request.change.before)
        with timed("classify"):
            agenda = plan_agenda(request, change.diff, selection, listings)
            route = route_change(request, checks, agenda)
            request, recall = route.request, Recall(route.request)
        with timed("ground"):
            code = ReadableCode(request, change)
            excerpts, tools = (
                Excerpts(agenda.files, code, request.graph),
                Tools(code, checks.scan.mask),
            )
            briefing = None
            if agenda.pieces:
                briefing = brief(route, selection, checks, agenda, recall, rulebook)
        with timed("ask"):
            opinion = Opinion()
            if briefing:
                opinion = ask_model(
                    request, briefing, agenda.pieces, excerpts, tools, route.depth, callers
                )
        with timed("analyse"):
            checked, runs = checks.finish()
            ledger = account(request, selection, agenda, opinion, runs, rulebook)
        with timed("arbitrate"):
            depth = 0 if opinion.lacked_tools else route.depth
            second_look = SecondLook(route.screen, code, excerpts, tools, depth)
            quotes = Quotes(
                change, chain(briefing.quotable if briefing else (), code.opened_texts())
            )
            places = Places(route.screen, listings, quotes, code)
            arbitration = Arbitration(request, listings, recall, rulebook, places, second_look)
            found = [masked(finding, checks.scan.mask) for finding in (*checked, *opinion.findings)]
            arbitration.decide(
                found, agenda.earlier, Resolver(request, selection, opinion, runs).is_over
            )
    receipt = write_receipt(route, ledger, agenda, briefing, opinion, runs, recall, rulebook, timed)
    receipt = with_investigation(receipt, code, tools, second_look)
    # A look without all blocking rules must not spare the next review its own.
    had_all_rules = not request.lost_rules and NO_ROOM not in rulebook.unchecked.values()
    has_seen_it = request.gateway.configured and had_all_rules
    result = Result(
        findings=tuple(arbitration.open),
        suppressed=tuple(arbitration.suppressed),
        resolved=tuple(arbitration.resolved),
        overview="",
        receipt=receipt,
        coverage=agenda.coverage_after(opinion) if has_seen_it else agenda.seen,
        retry_after=opinion.retry_after or second_look.retry_after,
        may_finish_later=bool(opinion.missed or ledger.failures) and not opinion.lasting,
        digest=agenda.digest,
        created=tuple(f.path for f in change.diff.files if f.hunks and not f.old_path),
        deleted=tuple(file.path for file in change.diff.files if file.deleted),
    )
    result = _with_summary(result, request.history, agenda, briefing, opinion, checks.scan.mask)
    return with_silenced(result, request, listings), change.diff


def _with_summary(
    result: Result,
    history: History,
    agenda: Agenda,
    briefing: Briefing | None,
    opinion: Opinion,
    mask: Callable[[str], str],
) -> Result:
    """Of the whole change, as far as the model can give it from one push and its last summary."""
    paths, earlier = {file.path for file in agenda.files}, history.walkthrough
    overview, told, inherits = (
        mask(opinion.overview),
        opinion.walkthrough.checked(paths, mask),
        True,
    )
    if not (briefing and overview):
        overview, told = history.overview, Walkthrough(unmet=earlier.unmet).beside(earlier, ())
    elif briefing.so_far:
        told = told.beside(earlier, opinion.read)
    else:
        inherits = False
        if briefing.incremental and history.overview:
            overview, told = f"In the latest push: {overview}", replace(told, unmet=())
    tags = tuple(sorted(history.tags)) if inherits else ()
    return replace(
        result, overview=overview, walkthrough=told.checked(paths, mask), summary_tags=tags
    )
