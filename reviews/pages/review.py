"""The page of one review."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agnus.access.forge_rights import voter_name
from agnus.diffs import FileDiff, parse_diff
from agnus.errors import BadInput
from agnus.models import Job, ModelCall
from agnus.vocabulary import counted
from reviews.core.finding import Finding
from reviews.core.report import Status
from reviews.core.result import Result, shown_cost
from reviews.models import LoopRound, Review, StoredFinding
from reviews.pages.shared import missing, page, readable

LINES_AROUND, MAX_LINES, MAX_LINE = 4, 40, 400
MAX_OF_A_KIND, MAX_ROUNDS = 200, 50
RELOAD_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class CodeLine:
    number: int | None
    kind: str
    text: str
    is_flagged: bool


@dataclass(frozen=True, kw_only=True)
class Shown:
    finding: Finding
    code: list[CodeLine]
    held_back: str = ""
    row: StoredFinding | None = None  # as it stands now
    own_vote: str = ""


@require_safe
@never_cache
@login_required
def show_review(request: HttpRequest, id: UUID) -> HttpResponse:
    rows = Review.objects.select_related("repository__organisation", "pull").defer("submission")
    if not (review := readable(request, rows, id)):
        return missing(request)
    pull, result, end = review.pull, review.shown_result(), review.finished_at
    rounds = pull.reviews.select_related("repository__organisation") if pull else _loop_of(review)
    response = page(
        request,
        "review",
        review=review,
        result=result,
        waiting=(waiting := _waiting_for(review)),
        seconds=end and round((end - review.created_at).total_seconds()),
        override=pull and pull.overrides.filter(head_sha=review.head_sha, is_skip=False).first(),
        rounds=rounds.defer(*Review.BULKY_FIELDS)[:MAX_ROUNDS],
        **(_details(review, result, voter_name(request.user, review.repository)) if result else {}),
    )
    if waiting:
        response["Refresh"] = RELOAD_SECONDS
    return response


def _loop_of(review: Review) -> QuerySet[Review]:
    rounds = LoopRound.objects.filter(loop__rounds__review=review)
    return Review.objects.filter(pk__in=rounds.values("review"))


def _details(review: Review, result: Result, voter: str) -> dict[str, Any]:
    files = _files(review)
    stored = StoredFinding.objects.filter(pk__in=[f.id for f in result.findings[:MAX_OF_A_KIND]])
    rows = {row.pk: row for row in stored}
    theirs = stored.filter(signals__voter__iexact=voter, signals__withdrawn=False)
    votes = dict(theirs.order_by("signals__pk").values_list("pk", "signals__signal"))

    def shown(finding: Finding, held_back: str = "") -> Shown:
        return Shown(
            finding=finding,
            code=_code(finding, files.get(finding.file)),
            held_back=held_back,
            row=rows.get(finding.id),
            own_vote=votes.get(finding.id, ""),
        )

    return {
        "findings": [shown(each) for each in result.findings[:MAX_OF_A_KIND]],
        "held_back": [shown(s.finding, s.detail) for s in result.suppressed[:MAX_OF_A_KIND]],
        "resolved": [
            Shown(finding=f, code=_code(f, None)) for f in result.resolved[:MAX_OF_A_KIND]
        ],
        "lookups": [(each, _arguments(each.target)) for each in result.receipt.lookups],
        "cost": shown_cost(result.receipt),
        "answers": [(each, shown_cost(each)) for each in result.receipt.answers],
    }


def _arguments(written: str) -> str:
    """A model may send anything, and long ones are stored cut."""
    with suppress(ValueError, AttributeError):
        return " ".join(str(each) for each in json.loads(written).values() if each is not None)
    return written


def _files(review: Review) -> dict[str, FileDiff]:
    with suppress(BadInput):  # it has been purged
        return {file.path: file for file in parse_diff(review.diff).files}
    return {}


def _code(finding: Finding, file: FileDiff | None) -> list[CodeLine]:
    """From the stored diff, whose secrets are masked. Outside it, only the flagged lines."""
    flagged = range(finding.line, finding.last_line + 1)
    for hunk in file.hunks if file else ():
        if places := [n for n, line in enumerate(hunk.lines) if line.new in flagged]:
            near = hunk.lines[max(places[0] - LINES_AROUND, 0) : places[-1] + LINES_AROUND + 1]
            return _lines(((each.new, each.kind.name.lower(), each.text) for each in near), flagged)
    numbered = enumerate(finding.code.splitlines(), finding.line)
    return _lines(((number, "context", text) for number, text in numbered), flagged)


def _lines(rows: Iterable[tuple[int | None, str, str]], flagged: range) -> list[CodeLine]:
    return [
        CodeLine(number=number, kind=kind, text=text[:MAX_LINE], is_flagged=number in flagged)
        for number, kind, text in islice(rows, MAX_LINES)
    ]


def _waiting_for(review: Review) -> str:
    if review.status == Status.RUNNING:
        if review.stored_result:
            return "It is being posted to the forge."
        calls = ModelCall.objects.filter(review_id=review.pk).count()
        looking = f"The model is reading the change, and is at request {calls}."
        return looking if calls else "A worker is fetching the code and running the checks."
    if review.status != Status.QUEUED:
        return ""
    queued = Job.objects.filter(
        state=Job.State.QUEUED, name="review", repository=review.repository_id
    )
    job, now = queued.filter(arguments__review_id=str(review.pk)).first(), timezone.now()
    if job and job.run_after > now:
        seconds = counted(round((job.run_after - now).total_seconds()), "second")
        return f"{review.summary or 'It is waiting.'} The next try is in {seconds}."
    ahead = queued.filter(pk__lt=job.pk, run_after__lte=now).count() if job else 0
    behind = f", behind {counted(ahead, 'review')} of this repository" * bool(ahead)
    return f"It is waiting for a worker{behind}."
