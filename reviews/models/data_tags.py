"""The data tags of what is stored. Whatever is derived from tagged data inherits its tags."""

from collections.abc import Iterable

from django.db.models import QuerySet

from agnus.config import OperatorConfig
from agnus.models import Repository
from agnus.vocabulary import DataTag
from reviews.models import Review


def tags_of_reviews(reviews: QuerySet[Review]) -> frozenset[DataTag]:
    stored = reviews.exclude(data_tags=[]).order_by().values_list("data_tags", flat=True)
    return frozenset(DataTag(tag) for tags in stored.distinct() for tag in tags)


def tags_by_policy(
    config: OperatorConfig, repository: Repository | None, paths: Iterable[str]
) -> frozenset[DataTag]:
    """With the repository's own `data_tags`, as its latest review of a pull request saw them."""
    if repository is None:
        return config.tags_for(None, list(paths), config.defaults)
    reviewed = repository.reviews.filter(recorded=True).exclude(pull=None)
    latest = reviewed.only("stored_settings").first()
    settings = latest.review_settings if latest else config.defaults
    return config.tags_for(repository.name, list(paths), settings)
