"""Where a rule would have fired on one past review."""

from collections import Counter
from dataclasses import dataclass, replace

from agnus.config import OperatorConfig
from agnus.diffs import Diff
from agnus.gateway import Gateway, ModelFailed
from agnus.limits.ledger import DatabaseLedger
from agnus.redaction.secrets import mask_path, mask_secrets
from agnus.vocabulary import DataTag
from feedback.memory.past_reviews import PastReview
from reviews.core.listing import Listings, normalised
from reviews.core.request import Request
from reviews.models import Review
from reviews.pipeline.analyse.selection import select_files
from reviews.pipeline.review import review_change
from rules.matches import check_patterns
from rules.values import Standard

MAX_CALLS_PER_REVIEW = 2


@dataclass(frozen=True, kw_only=True)
class Hit:
    file: str
    line: int
    code: str


def pattern_hits(past: PastReview, standard: Standard) -> list[Hit]:
    """Over all of its pushes. Code that stays from one to the next counts once."""
    hits: dict[tuple[str, str, int], Hit] = {}
    for review in past.pushes:
        seen: Counter[tuple[str, str]] = Counter()
        for hit in _hits_in(past, review, standard):
            seen[place := (hit.file, normalised(hit.code))] += 1
            hits.setdefault((*place, seen[place]), hit)
    return list(hits.values())


def _hits_in(past: PastReview, review: Review, standard: Standard) -> list[Hit]:
    with past.change(review) as change:
        selection = select_files(change, review.review_settings)
        listings, covered = Listings(selection.change), (*selection.files, *selection.structural)
        found = check_patterns([standard], replace(change, diff=Diff(files=covered)))
        return [
            Hit(
                file=mask_path(path),
                line=at.line,
                code=mask_secrets(listings[path].code(at.line, at.line), path),
            )
            for _, path, at in found
        ]


def model_hits(
    past: PastReview, standard: Standard, config: OperatorConfig, deadline: float
) -> list[Hit]:
    """The real pipeline, on the files in scope, with this as its only rule."""
    # What was kept from the model then is kept from it now.
    paths = set(filter(standard.content.covers, past.files))
    review = past.review
    gateway = Gateway(config, ledger=DatabaseLedger(review.repository))
    with past.change(review) as change:
        files = tuple(file for file in change.diff.files if file.path in paths)
        request = Request(
            change=replace(change, diff=Diff(files=files)),
            settings=past.review.review_settings.model_copy(update={"max_comments": 100}),
            gateway=gateway.routed(tags=map(DataTag, review.data_tags), purpose="backtest"),
            config=config,
            repository=review.repository.name,
            standards=[standard],
            max_model_calls=MAX_CALLS_PER_REVIEW,
            deadline=deadline,
        )
        result, _ = review_change(request)
    if result.receipt.files_not_covered:
        raise ModelFailed(result.receipt.files_not_covered[0].reason)
    cited = [finding for finding in result.findings if finding.rule_id == standard.id]
    return [Hit(file=finding.file, line=finding.line, code=finding.code) for finding in cited]
