"""Routing weights: how well each endpoint has served each category of change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db import transaction
from django.db.models import Min, Subquery
from django.utils import timezone

from agnus.config import OperatorConfig
from agnus.vocabulary import Category, Tier
from feedback.calibration.labels import teaching
from feedback.models import Outcome, Variant
from reviews.core.finding import Source
from reviews.models import Review

MAX_REVIEWS = 5000
PERIOD = timedelta(days=90)
MIN_REVIEWS = 20  # of an endpoint in a category
MIN_LABELS = 30  # in a category


@dataclass
class _Tally:
    model: str
    reviews: int = 0
    cost: float = 0
    labelled: int = 0
    accepted: int = 0


@transaction.atomic
def weigh_variants() -> list[Variant]:
    now, by_category = timezone.now(), defaultdict(list)
    for (category, endpoint), tally in _tallies().items():
        by_category[category].append(
            Variant(
                endpoint=endpoint,
                model=tally.model,
                category=category,
                reviews=tally.reviews,
                labelled=tally.labelled,
                accepted=tally.accepted,
                precision=tally.accepted / tally.labelled if tally.labelled else None,
                accepted_per_review=tally.accepted / tally.reviews,
                cost_per_review=tally.cost / tally.reviews,
                measured_at=now,
            )
        )
    for rivals in by_category.values():
        _weigh([each for each in rivals if each.reviews >= MIN_REVIEWS])
    Variant.objects.filter(current=True).update(current=False)
    return Variant.objects.bulk_create(each for rivals in by_category.values() for each in rivals)


def routing_weights(review: Review, config: OperatorConfig) -> dict[Category, dict[str, float]]:
    """As they stood at its pull request's first review, so that it keeps its endpoint."""
    choices = (sum(share.weight > 0 for share in config.tiers[tier]) for tier in Tier)
    if not config.calibration.enabled or max(choices) < 2:
        return {}
    first = review.pull.reviews.aggregate(at=Min("created_at"))["at"] if review.pull else None
    then = Variant.objects.filter(measured_at__lte=first or review.created_at)
    weights: dict[Category, dict[str, float]] = defaultdict(dict)
    for each in then.filter(measured_at=Subquery(then.values("measured_at")[:1])):
        weights[Category(each.category)][each.endpoint] = each.weight
    return dict(weights)


def _tallies() -> dict[tuple[str, str], _Tally]:
    receipt = "stored_result__receipt__"
    recent = Review.objects.filter(
        recorded=True, dry_run=False, created_at__gte=timezone.now() - PERIOD
    )
    fields = ("classification__category", "endpoint", "model", "cost")
    rows = recent.values_list("pk", *(receipt + name for name in fields))
    tallies: dict[tuple[str, str], _Tally] = {}
    by_review = {}
    for pk, category, endpoint, model, cost in rows[:MAX_REVIEWS]:
        if category and endpoint:
            tally = tallies.setdefault((str(category), str(endpoint)), _Tally(model=str(model)))
            if tally.model == str(model):  # and not one that stood behind the endpoint before
                tally.reviews += 1
                tally.cost += cost
                by_review[pk] = tally
    # Near misses are left out: they were posted to learn from, and say little of an endpoint.
    judged = teaching().filter(review__in=by_review, source=Source.MODEL, posting_probability=1)
    for review, lesson in judged.values_list("review", "judgement__lesson"):
        by_review[review].labelled += 1
        by_review[review].accepted += lesson == Outcome.ACCEPTED
    return tallies


def _weigh(rivals: Sequence[Variant]) -> None:
    """The weights average 1, which is also what an endpoint with too few reviews has."""
    if sum(each.labelled for each in rivals) < MIN_LABELS:
        return
    usual_cost = fmean(each.cost_per_review for each in rivals)

    def merit(variant: Variant) -> float:
        precision = (variant.accepted + 1) / (variant.labelled + 2)
        per_review = (variant.accepted + 1) / variant.reviews
        return precision * per_review / (1 + variant.cost_per_review / (usual_cost or 1))

    usual = fmean(map(merit, rivals))
    for each in rivals:
        each.weight = merit(each) / usual
