"""Routing weights: how well each endpoint has served each category of change."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from statistics import fmean
from uuid import UUID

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


@transaction.atomic
def weigh_variants() -> list[Variant]:
    variants = _measured()
    for category in {each.category for each in variants}:
        _weigh([v for v in variants if v.category == category and v.reviews >= MIN_REVIEWS])
    Variant.objects.filter(current=True).update(current=False)
    return Variant.objects.bulk_create(variants)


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


def _measured() -> list[Variant]:
    now, receipt = timezone.now(), "stored_result__receipt__"
    recent = Review.objects.filter(recorded=True, dry_run=False, created_at__gte=now - PERIOD)
    fields = ("classification__category", "endpoint", "model", "cost")
    rows = recent.values_list("pk", *(receipt + name for name in fields))
    latest_models: dict[tuple[str, str], str] = {}
    costs: dict[tuple[str, str], dict[UUID, float]] = defaultdict(dict)  # by review
    for pk, category, endpoint, model, cost in rows[:MAX_REVIEWS]:
        key = str(category), str(endpoint)
        # Not another model, that stood behind the endpoint before.
        if category and endpoint and latest_models.setdefault(key, str(model)) == str(model):
            costs[key][pk] = cost
    # Near misses are left out: they were posted to learn from, and say little of an endpoint.
    judged = teaching().filter(source=Source.MODEL, posting_probability=1)
    variants = []
    for (category, endpoint), own in costs.items():
        lessons = list(judged.filter(review__in=own).values_list("judgement__lesson", flat=True))
        accepted = lessons.count(Outcome.ACCEPTED)
        variants.append(
            Variant(
                endpoint=endpoint,
                model=latest_models[category, endpoint],
                category=category,
                reviews=len(own),
                labelled=len(lessons),
                accepted=accepted,
                precision=accepted / len(lessons) if lessons else None,
                accepted_per_review=accepted / len(own),
                cost_per_review=fmean(own.values()),
                measured_at=now,
            )
        )
    return variants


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
