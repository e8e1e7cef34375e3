"""Rerunning labelled pull requests through another endpoint, against the team's verdicts."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet
from pydantic import BaseModel, computed_field

from agnus.config import OperatorConfig
from agnus.config.routing import Tiers
from agnus.errors import BadInput, TryLater
from agnus.models import Repository
from agnus.vocabulary import Category
from feedback.calibration.labels import teaching
from feedback.memory.past_reviews import PastReview, first_reviews
from feedback.scoring.values import Outcome
from reviews.core.finding import Finding, Source
from reviews.core.likeness import WORDS_ALONE
from reviews.core.result import Receipt, Result
from reviews.models import Review, StoredFinding
from reviews.pipeline.arbitrate.duplicates import SAME_PLACE_BOUND
from rules.corpus import standards_for

NEARBY_LINES = 2


class Figures(BaseModel):
    # Its findings, by the verdict on the posted one that each repeats.
    accepted: int = 0
    rejected: int = 0
    ignored: int = 0
    unmatched: int = 0  # the team never judged these, so they count neither way
    missed: int = 0  # accepted findings that it did not make

    @computed_field  # type: ignore[prop-decorator]
    @property
    def precision(self) -> float | None:
        matched = self.accepted + self.rejected + self.ignored
        return self.accepted / matched if matched else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def recall(self) -> float | None:
        wanted = self.accepted + self.missed
        return self.accepted / wanted if wanted else None


class Trial(BaseModel):
    endpoint: str
    model: str
    reviews: int = 0
    skipped: dict[str, int] = {}  # reviews that it could not finish, by the reason
    tokens: int = 0
    cost: float = 0
    overall: Figures = Figures()
    categories: dict[Category, Figures] = {}

    def spend(self, receipt: Receipt) -> None:
        self.tokens += receipt.input_tokens + receipt.output_tokens
        self.cost += receipt.cost

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

    def count(self, said: Sequence[Finding], judged: Sequence[tuple[Finding, Outcome]]) -> None:
        """One review. Each finding is matched at most once, the most alike first."""
        self.reviews += 1
        pairs = [(new, old, outcome) for new in said for old, outcome in judged if _same(new, old)]
        pairs.sort(key=lambda pair: -WORDS_ALONE(pair[0].description, pair[1].description))
        taken = set()
        for new, old, outcome in pairs:
            if new.id not in taken and old.id not in taken:
                taken |= {new.id, old.id}
                self._add(old.category, outcome)
        for new in said:
            if new.id not in taken:
                self._add(new.category, "unmatched")
        for old, outcome in judged:
            if old.id not in taken and outcome is Outcome.ACCEPTED:
                self._add(old.category, "missed")

    def _add(self, category: Category, name: str) -> None:
        for figures in (self.overall, self.categories.setdefault(category, Figures())):
            setattr(figures, name, getattr(figures, name) + 1)


def _same(new: Finding, old: Finding) -> bool:
    """Another model words things its own way, so the same lines and category are enough."""
    if new.overlaps(old) and new.category is old.category:
        return True
    alike = WORDS_ALONE.in_one_place(new.description, old.description) >= SAME_PLACE_BOUND
    return alike and new.overlaps(old, slack=NEARBY_LINES)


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
    return past.rerun(
        past.files,
        config,
        "evaluation",
        settings=review.review_settings,
        standards=standards_for(review.repository, None, sync=False),
        max_model_calls=config.max_model_calls,
    )
