"""Rerunning labelled pull requests through another endpoint, against the team's verdicts."""

from dataclasses import replace

from django.db.models import Exists, OuterRef, QuerySet

from agnus.config import OperatorConfig
from agnus.config.routing import Tiers
from agnus.diffs import Diff
from agnus.errors import BadInput, TryLater
from agnus.gateway import Gateway
from agnus.jobs.lease import release_connection
from agnus.models import Repository
from agnus.vocabulary import DataTag
from feedback.backtests.history import PastReview, first_reviews
from feedback.calibration.values import Outcome
from feedback.recalibration.labels import teaching
from feedback.recalibration.trial import Trial
from reviews.ledgers import ledger_for
from reviews.models import Review, StoredFinding
from reviews.pipeline.findings import Source
from reviews.pipeline.request import Request
from reviews.pipeline.result import Result
from reviews.pipeline.review import review_change
from rules.corpus import standards_for


def try_variant(
    name: str,
    config: OperatorConfig,
    *,
    repository: Repository | None,
    max_reviews: int,
    budget_tokens: int | None,
) -> Trial:
    """The newest first. Nothing is posted, and no finding is stored."""
    endpoint = next((each for each in config.endpoints if each.name == name), None)
    if not endpoint:
        known = ", ".join(each.name for each in config.endpoints) or "none"
        raise BadInput(f"No endpoint is named {name!r}. Configured: {known}.")
    alone = config.model_copy(update={"endpoints": (endpoint,), "tiers": Tiers()})
    if not (reviews := list(_labelled(repository)[:max_reviews])):
        raise BadInput("No stored review has a model's finding with a vote or an outcome yet.")
    trial = Trial(endpoint=name, model=endpoint.model)
    for review in reviews:
        left = None if budget_tokens is None else max(budget_tokens - trial.tokens, 0)
        result = _rerun(review, _within(alone, left))
        trial.spend(result.receipt)
        if missed := result.receipt.files_not_covered:
            trial.skip(missed[0].reason)
        else:
            said = [each for each in result.findings if each.source is Source.MODEL]
            judged = _verdicts().filter(review=review).select_related("judgement")
            trial.count(said, [(row.finding, Outcome(row.judgement.lesson)) for row in judged])
    if not trial.reviews:
        raise TryLater(f"No review could be rerun. {next(iter(trial.skipped))}")
    return trial


def _verdicts() -> QuerySet[StoredFinding]:
    return teaching().filter(source=Source.MODEL)


def _labelled(repository: Repository | None) -> QuerySet[Review]:
    reviews = first_reviews().filter(repository=repository) if repository else first_reviews()
    judged = reviews.filter(Exists(_verdicts().filter(review=OuterRef("pk"))))
    return judged.select_related("repository").defer("diff")


def _within(config: OperatorConfig, tokens: int | None) -> OperatorConfig:
    """The gateway then refuses any call that could overspend."""
    own = config.budgets.per_review
    if tokens is None or (own.tokens is not None and own.tokens <= tokens):
        return config
    per_review = own.model_copy(update={"tokens": tokens})
    budgets = config.budgets.model_copy(update={"per_review": per_review})
    return config.model_copy(update={"budgets": budgets})


def _rerun(review: Review, config: OperatorConfig) -> Result:
    """With no experience, since that would hand the model the verdicts that it is judged by."""
    past = PastReview(review=review, findings=[])
    paths = set(past.files)  # what was kept from the model then is kept from it now
    gateway = Gateway(config, ledger=ledger_for(review.repository))
    with past.change(review) as change:
        files = tuple(file for file in change.diff.files if file.path in paths)
        request = Request(
            change=replace(change, diff=Diff(files=files)),
            settings=review.review_settings,
            gateway=gateway.routed(tags=map(DataTag, review.data_tags), purpose="evaluation"),
            config=config,
            repository=review.repository.name,
            standards=standards_for(review.repository, None, sync=False),
            max_model_calls=config.max_model_calls,
        )
        release_connection()
        return review_change(request)[0]
