"""Writing down what a review looked at, and with what."""

from collections import Counter

from agnus.plurals import counted
from reviews.pipeline.agenda import Agenda
from reviews.pipeline.ask import Opinion
from reviews.pipeline.prompting import Briefing
from reviews.pipeline.recall import Recall
from reviews.pipeline.result import AnalyserRun, ContextNote, FileNote, Receipt, Rename
from reviews.pipeline.routing import Route
from reviews.pipeline.rulebook import Rulebook
from reviews.pipeline.selection import Selection
from reviews.pipeline.stopwatch import Stopwatch


def write_receipt(
    route: Route,
    selection: Selection,
    agenda: Agenda,
    briefing: Briefing | None,
    opinion: Opinion,
    runs: tuple[AnalyserRun, ...],
    recall: Recall,
    rulebook: Rulebook,
    timed: Stopwatch,
) -> Receipt:
    request, missed = route.request, opinion.missed
    gateway = request.gateway
    intended = gateway.endpoint.model if gateway.endpoint else "none that policy allows"
    snippets = [*briefing.history, *briefing.related] if briefing else []
    gaps = [f"{run.name} failed: {run.error}" for run in runs if run.error]
    gaps += [
        f"The model did not review {counted(count, 'file')}. {why}"
        for why, count in Counter(missed.values()).items()
    ]
    return Receipt(
        files_covered=tuple(file.path for file in selection.files if file.path not in missed),
        files_skipped=selection.skipped,
        files_not_covered=tuple(FileNote(path=path, reason=why) for path, why in missed.items()),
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
        model_calls=opinion.usage.calls,
        input_tokens=opinion.usage.input_tokens,
        output_tokens=opinion.usage.output_tokens,
        cost=opinion.usage.cost,
        rules=rulebook.used,
        rule_problems=request.rule_problems,
        examples=tuple(example.id for example in briefing.examples) if briefing else (),
        embeddings=recall.note,
        threshold=request.settings.precision_threshold,
        calibrations=tuple(sorted({each.calibration for each in recall.estimates.values()})),
        gaps=tuple(gaps) or ((request.model_ban,) if request.model_ban else ()),
        seconds=timed.seconds,
    )
