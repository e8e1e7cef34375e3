"""Writing down what a review looked at, and with what."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reviews.core.batches import Opinion
from reviews.core.result import AnalyserRun, ContextNote, Receipt, Rename
from reviews.pipeline.analyse.rulebook import Rulebook
from reviews.pipeline.arbitrate.second_look import SecondLook
from reviews.pipeline.ask.tools import Tools
from reviews.pipeline.classify.agenda import Agenda
from reviews.pipeline.classify.route import Route
from reviews.pipeline.ground.prompt import Briefing
from reviews.pipeline.ground.readable import ReadableCode
from reviews.pipeline.ground.recall import Recall
from reviews.pipeline.ledger import Ledger


class Stopwatch:
    """Seconds by stage, for the receipt."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.seconds[stage] = round(self.seconds.get(stage, 0) + time.monotonic() - started, 3)


NO_TOOLS = "The endpoint does not support tools, so the model had one pass over prefetched context."


def write_receipt(
    route: Route,
    ledger: Ledger,
    agenda: Agenda,
    briefing: Briefing | None,
    opinion: Opinion,
    runs: tuple[AnalyserRun, ...],
    recall: Recall,
    rulebook: Rulebook,
    timed: Stopwatch,
) -> Receipt:
    request = route.request
    gateway = request.gateway
    intended = gateway.endpoint.model if gateway.endpoint else "none that policy allows"
    snippets = briefing.snippets if briefing else []
    return Receipt(
        files_covered=ledger.checked,
        files_skipped=ledger.skipped,
        files_not_covered=ledger.unchecked,
        files_unchanged=agenda.unchanged if gateway.configured else (),
        files_reformatted=agenda.reformatted,
        renames=tuple(
            Rename(old_path=file.old_path, path=file.path)
            for file in request.change.diff.files
            if file.old_path and file.renamed
        ),
        analysers=runs,
        model=(opinion.model or intended) if gateway.configured else None,
        endpoint=opinion.endpoint,
        classification=route.classification,
        data_tags=tuple(sorted(route.tags)),
        attempts=gateway.attempts,
        context=tuple(ContextNote(kind=each.kind, source=each.source) for each in snippets),
        graph_note=route.survey.note,
        depth=0 if opinion.lacked_tools else opinion.rounds,
        tools_note=NO_TOOLS if opinion.lacked_tools else None,
        severity_scale=request.scale,
        model_calls=opinion.usage.calls,
        input_tokens=opinion.usage.input_tokens,
        cached_tokens=opinion.usage.cached_tokens,
        output_tokens=opinion.usage.output_tokens,
        cost=opinion.usage.cost,
        is_priced=opinion.usage.is_priced,
        rules=rulebook.used,
        rules_not_checked=ledger.rules_unchecked,
        rule_problems=request.rule_problems,
        examples=tuple(example.id for example in briefing.examples) if briefing else (),
        embeddings=recall.note,
        threshold=request.settings.precision_threshold,
        calibrations=tuple(sorted({each.calibration for each in recall.estimates.values()})),
        gaps=ledger.gaps,
        seconds=timed.seconds,
    )


def with_investigation(
    receipt: Receipt, code: ReadableCode, tools: Tools, second_look: SecondLook
) -> Receipt:
    usage = second_look.usage
    return replace(
        receipt,
        data_tags=tuple(sorted(code.tags.union(receipt.data_tags))),
        lookups=tuple(tools.lookups),
        second_opinions=tuple(second_look.opinions),
        model_calls=receipt.model_calls + usage.calls,
        input_tokens=receipt.input_tokens + usage.input_tokens,
        cached_tokens=receipt.cached_tokens + usage.cached_tokens,
        output_tokens=receipt.output_tokens + usage.output_tokens,
        cost=receipt.cost + usage.cost,
        is_priced=receipt.is_priced and usage.is_priced,
    )
