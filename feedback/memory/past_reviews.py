"""The stored reviews that a backtest, or the trial of an endpoint, replays."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import F, Q, QuerySet

from agnus.config import OperatorConfig
from agnus.diffs import Change, Diff, change_from_diff, parse_diff
from agnus.gateway import Gateway
from agnus.limits.ledger import DatabaseLedger
from agnus.models import Repository
from agnus.vocabulary import DataTag
from feedback.models import Proposal
from reviews.core.request import Request
from reviews.core.result import Result
from reviews.mirrors import mirror_of
from reviews.models import Review, StoredFinding
from reviews.pipeline.review import review_change

MAX_REVIEWS = 200
MAX_LATER_PUSHES = 20  # of one pull request; the newest


@dataclass(frozen=True, kw_only=True, eq=False)
class PastReview:
    review: Review
    findings: list[StoredFinding]  # all that were said on its pull request
    later: Sequence[Review] = ()  # of later pushes, newest first

    @property
    def pushes(self) -> list[Review]:
        return [self.review, *reversed(self.later)]

    @property
    def files(self) -> Sequence[str]:
        result = self.review.result
        return result.receipt.files_covered if result else ()

    @contextmanager
    def change(self, review: Review) -> Iterator[Change]:
        """With whole files where this machine's mirror has them, else from the stored diff."""
        mirror = mirror_of(self.review.repository)
        if review.base_sha and mirror.has(review.head_sha) and mirror.has(review.base_sha):
            with mirror.change(review.base_sha, review.head_sha) as change:
                yield change
        else:
            text = Review.objects.values_list("diff", flat=True).get(pk=review.pk)
            yield change_from_diff(parse_diff(text))

    def rerun(
        self, paths: Iterable[str], config: OperatorConfig, purpose: str, **request: Any
    ) -> Result:
        """Its first push, through the pipeline. `request` has the other fields of `Request`."""
        review = self.review
        # What was kept from the model then is kept from it now.
        shown = set(paths).intersection(self.files)
        gateway = Gateway(config, ledger=DatabaseLedger(review.repository))
        with self.change(review) as change:
            files = tuple(file for file in change.diff.files if file.path in shown)
            asked = Request(
                change=replace(change, diff=Diff(files=files)),
                gateway=gateway.routed(tags=map(DataTag, review.data_tags), purpose=purpose),
                config=config,
                repository=review.repository.name,
                **request,
            )
            return review_change(asked)[0]


def first_reviews() -> QuerySet[Review]:
    """Of each pull request, and of each diff sent by API, while its diff is still stored."""
    first = Q(pull=None) | Q(based_on=None, dry_run=False)
    return Review.objects.filter(first, recorded=True).exclude(diff="")


def replayable(proposal: Proposal) -> QuerySet[Review]:
    repositories = Repository.objects.filter(organisation=proposal.organisation)
    if proposal.repository_id:
        repositories = repositories.filter(pk=proposal.repository_id)
    return first_reviews().filter(repository__in=repositories)


def past_reviews(proposal: Proposal) -> list[PastReview]:
    newest = replayable(proposal).select_related("repository", "pull").defer("diff")
    reviews = list(newest[:MAX_REVIEWS])
    pulls = [review.pull_id for review in reviews if review.pull_id]
    said = StoredFinding.objects.filter(Q(review__in=reviews) | Q(pull__in=pulls))
    rows = said.exclude(state=StoredFinding.State.SUPPRESSED).annotate(
        lesson=F("judgement__lesson")
    )
    by_owner: dict[object, list[StoredFinding]] = {}
    for row in rows:
        by_owner.setdefault(row.pull_id or row.review_id, []).append(row)
    pushes = Review.objects.filter(pull__in=pulls, recorded=True, dry_run=False)
    later: dict[object, list[Review]] = {}
    for push in pushes.exclude(based_on=None).exclude(diff="").defer(*Review.BULKY_FIELDS):
        later.setdefault(push.pull_id, []).append(push)
    return [
        PastReview(
            review=review,
            findings=by_owner.get(review.pull_id or review.pk, []),
            later=later.get(review.pull_id, [])[:MAX_LATER_PUSHES],
        )
        for review in reviews
    ]
