"""From a blamed commit to the pull request that brought it, and to the lines that were reviewed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from agnus.diffs import LineKind, change_from_diff, parse_diff
from agnus.git.trees import open_tree
from agnus.redaction.secrets import mask_path, mask_secrets
from reviews.audition.cases import Case, NoCase
from reviews.audition.origins import Tracer
from reviews.core.listing import Listing, Listings, normalised
from reviews.models import PullRequest, Review

MAX_AGE_DAYS = 180
MAX_REBASED = 250  # commits of one pull request

_NEIGHBOURS = (-2, -1, 1, 2)
_SAME_NEIGHBOURS = 2
_NUMBER_IN_SUBJECT = re.compile(r"\(#(\d{1,9})\)$")


@dataclass(frozen=True, kw_only=True)
class Suspects:
    """The lines that a fix put right, as their last review saw them."""

    pull: PullRequest
    review: Review
    listings: Listings
    places: frozenset[tuple[str, int]]  # a path and a line


def as_reviewed(fix: PullRequest, tracer: Tracer, case: Case, base: str) -> Suspects:
    """Raises `NoCase` unless a review covered most of the blamed lines."""
    pull = next(_candidates(fix, tracer, case.head, base), None)
    if not (pull and (review := pull.latest_review) and (result := review.result)):
        raise NoCase("traced to a change that was not reviewed")
    if not review.diff or review.created_at < timezone.now() - timedelta(days=MAX_AGE_DAYS):
        raise NoCase("traced to a review that is too old")
    listings = Listings(change_from_diff(parse_diff(review.diff)))
    covered = {*result.receipt.files_covered} - {*result.receipt.files_reformatted}
    (bug,) = case.bugs
    with open_tree(tracer.git, case.head) as tree:
        merged = {
            path: Listing(mask_path(path), mask_secrets(tree.read(path) or "", path), None)
            for path in {place.file for place in bug.places}
            if mask_path(path) in covered
        }
    places = frozenset(
        (file.path, line)
        for place in bug.places
        if (file := merged.get(place.file)) and (line := _line_added(listings, file, place.line))
    )
    if 2 * len(places) <= len(bug.places):
        raise NoCase("traced to lines that the review did not cover")
    return Suspects(pull=pull, review=review, listings=listings, places=places)


def _candidates(fix: PullRequest, tracer: Tracer, sha: str, base: str) -> Iterator[PullRequest]:
    """The surest first. Only its reviewed diff can show that one is right."""
    closed = fix.repository.pulls.filter(open=False).exclude(pk=fix.pk).order_by("-number")
    yield from closed.filter(merge_commit=sha)
    # Where no merge commit is stored, a merge still has its head, and a squash its number.
    cause = tracer.history.commits[sha]
    yield from closed.filter(reviews__head_sha__in=cause.parents[1:])
    if numbered := _NUMBER_IN_SUBJECT.search(cause.message.partition("\n")[0]):
        yield from closed.filter(number=int(numbered[1]))
    # Of a rebased series, a forge names only the last commit.
    after = "rev-list", "--ancestry-path", "--topo-order", "--reverse", f"{sha}..{base}", "--"
    series = [sha, *tracer.git.text(*after).split()][:MAX_REBASED]
    heads = Review.objects.filter(repository=fix.repository_id, head_sha__in=series)
    ends = dict(heads.exclude(pull=None).values_list("pull", "head_sha"))
    ends |= closed.filter(merge_commit__in=series).values_list("pk", "merge_commit")
    yield from sorted(closed.filter(pk__in=ends), key=lambda pull: series.index(ends[pull.pk]))


def _line_added(listings: Listings, merged: Listing, number: int) -> int | None:
    """Where the reviewed diff adds this line. Its neighbours tell it from others like it."""
    if not (diff := listings.diffs.get(merged.path)):
        return None
    reviewed = listings[merged.path]

    def is_same(line: int, step: int) -> bool:
        then, now = reviewed.lines.get(line + step, ""), merged.lines.get(number + step, "")
        return normalised(then) == normalised(now)

    added = (line.new for line in diff.lines() if line.new and line.kind is LineKind.ADDED)
    scored = (
        (sum(is_same(line, step) for step in _NEIGHBOURS), -abs(line - number), line)
        for line in added
        if is_same(line, 0)
    )
    neighbours, _, line = max(scored, default=(0, 0, 0))
    return line if neighbours >= _SAME_NEIGHBOURS else None
