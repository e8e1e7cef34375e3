"""The text of what Agnus posts. Each body opens with a hidden marker, by which we find it again."""

import re
from collections.abc import Callable, Sequence

from agnus.models import Mode
from agnus.text_templates import text_templates
from reviews.core.finding import by_importance
from reviews.core.result import Result, named
from reviews.fix_loop.report import to_copy
from reviews.learning import FeedbackLinks
from reviews.models import Loop, Review, StoredFinding
from reviews.publish import markdown

SUMMARY = "summary"
# GitHub refuses a body of over 65,536 characters.
MAX_BODY = 60_000
LIST_LENGTHS = (50, 20, 5, 0)
FILES_FOR_A_WALKTHROUGH = 4

LineUrl = Callable[[str, int], str]  # of a path and a line, at the reviewed head

_MARKER = re.compile(r"<!-- agnus:([\w-]+) -->")
_TEMPLATES = text_templates("reviews.publish", "templates")
_TEMPLATES.filters.update(
    prose=markdown.prose,
    one_line=markdown.one_line,
    code_span=markdown.code_span,
    fenced=markdown.fenced,
    shown_code=markdown.shown_code,
    to_copy=to_copy,
)


def marker_in(body: str) -> str | None:
    """Only at the very start: suggested code further down is posted exactly as it came."""
    found = _MARKER.match(body)
    return found[1] if found else None


def comment_body(
    row: StoredFinding, links: FeedbackLinks, line_url: LineUrl, *, suggestions: bool, mode: Mode
) -> str:
    return _render(
        "comment.md",
        row.pk,
        row=row,
        finding=row.finding,
        links=links,
        line_url=line_url,
        suggestions=suggestions,
        blocking=mode is Mode.BLOCKING,
    )


def review_body(review: Review, count: int) -> str:
    return _render("review.md", f"review-{review.pk}", review=review, count=count)


def answer_body(subject: str, answer: object, line_url: LineUrl) -> str:
    return _render("answer.md", f"answer-{subject}", answer=answer, line_url=line_url)


def handover_body(loop: Loop, refused_label: str, refused_reviewers: Sequence[str]) -> str:
    refused = {"refused_label": refused_label, "refused_reviewers": refused_reviewers}
    bodies = (
        _render("handover.md", f"handover-{loop.pk}", state=loop.state, limit=limit, **refused)
        for limit in LIST_LENGTHS
    )
    return next(body for body in bodies if len(body) <= MAX_BODY)


def summary_body(
    review: Review,
    result: Result,
    rows: Sequence[StoredFinding],
    links: FeedbackLinks,
    line_url: LineUrl,
) -> str:
    posted = {row.pk for row in rows if row.comment == row.Comment.POSTED}
    fixed = {finding.id for finding in result.resolved}
    resolved = [r.finding for r in rows if r.state == r.State.RESOLVED and r.pk not in fixed]
    areas = result.walkthrough.areas
    is_large = len(areas) > 1 and len(result.receipt.files_covered) >= FILES_FOR_A_WALKTHROUGH
    standing = [finding for finding in result.findings if not finding.dismissed_by]
    pull, settings = review.pull, review.review_settings
    loop = pull.loops.first() if pull and settings.loops_with(pull.author) else None
    bodies = (
        _render(
            "summary.md",
            SUMMARY,
            review=review,
            result=result,
            areas=areas if is_large else (),
            commented=[finding for finding in standing if finding.id in posted],
            uncommented=[finding for finding in standing if finding.id not in posted],
            resolved=sorted(resolved, key=by_importance),
            advisory=review.repository.effective_mode is Mode.ADVISORY,
            dismissed=[finding for finding in result.findings if finding.dismissed_by],
            fixing=loop and loop.state,
            links=links,
            line_url=line_url,
            named=named,
            limit=limit,
        )
        for limit in LIST_LENGTHS
    )
    return next(body for body in bodies if len(body) <= MAX_BODY)


def _render(template: str, name: object, **context: object) -> str:
    marker = f"<!-- agnus:{name} -->"
    return _TEMPLATES.get_template(template).render(marker=marker, **context).strip()
