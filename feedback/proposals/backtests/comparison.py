"""Where a rule would have fired on a past review, set beside what was said."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

from agnus.config import OperatorConfig
from agnus.diffs import Diff
from agnus.gateway import ModelFailed
from agnus.redaction.secrets import mask_path, mask_secrets
from feedback.corrections.edits import Edit
from feedback.memory.past_reviews import PastReview
from feedback.models import Proposal
from feedback.models.backtest import Effect, Place
from reviews.core.listing import Listings, normalised
from reviews.models import Review, StoredFinding
from reviews.pipeline.analyse.selection import select_files
from rules.matches import check_patterns
from rules.values import Standard

MAX_CALLS_PER_REVIEW = 2

Scope = tuple[str, ...]

NEARBY_LINES = 2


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
    result = past.rerun(
        filter(standard.content.covers, past.files),
        config,
        "backtest",
        settings=past.review.review_settings.model_copy(update={"max_comments": 100}),
        standards=[standard],
        max_model_calls=MAX_CALLS_PER_REVIEW,
        deadline=deadline,
    )
    if result.receipt.files_not_covered:
        raise ModelFailed(result.receipt.files_not_covered[0].reason)
    cited = [finding for finding in result.findings if finding.rule_id == standard.id]
    return [Hit(file=finding.file, line=finding.line, code=finding.code) for finding in cited]


def narrows(before: Scope, after: Scope) -> bool:
    appended = after[len(before) :]
    if not before or (after[: len(before)] == before and all(map(_excludes, appended))):
        return True
    if _takes_back(before) or _takes_back(after):
        return False
    was_out, is_out = set(filter(_excludes, before)), set(filter(_excludes, after))
    was_in, is_in = set(before) - was_out, set(after) - is_out
    # With nothing included by name, everything is.
    return was_out <= is_out and (not was_in or (bool(is_in) and is_in <= was_in))


def _takes_back(scope: Scope) -> bool:
    """Whether it includes something again after an exclusion, so that order matters."""
    kinds = list(map(_excludes, dropwhile(_excludes, scope)))
    return kinds != sorted(kinds)


def _excludes(pattern: str) -> bool:
    return pattern.startswith("!")


class Comparison:
    def __init__(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self._corrections = list(proposal.corrections.all())
        self._own_findings = {str(pk) for pk in proposal.rejections.values_list("pk", flat=True)}
        self._own_findings.update(pk for each in self._corrections for pk in each.evaluation_ids)
        self._own_pulls = {
            (each.repository_id, each.pr_number) for each in self._corrections if each.pr_number
        }

    def said(self, past: PastReview) -> list[StoredFinding]:
        """The comments of the rule as it is now, in files that it still covers."""
        before, rule_id = self._proposal.before, self._proposal.rule_id
        return [
            row
            for row in past.findings
            if before and row.rule_id == rule_id and before.covers(row.file)
        ]

    def by_scope(self, past: PastReview) -> Iterator[Place]:
        content = self._proposal.content
        for row in self.said(past):
            yield self._of_row(
                past, row, Effect.KEPT if content.covers(row.file) else Effect.REMOVED
            )

    def by_hits(
        self, past: PastReview, hits: Sequence[Hit], anyway: Sequence[Hit] | None = None
    ) -> Iterator[Place]:
        """`anyway` are the hits of the rule as it is, which may be newer than the review."""
        # Other comments are on code that this replay did not see.
        replayed = {review.pk for review in past.pushes}
        said = [row for row in self.said(past) if row.review_id in replayed]
        for row in said:
            kept = any(_same_place(hit, row) for hit in hits)
            if kept or anyway is None or any(_same_place(hit, row) for hit in anyway):
                yield self._of_row(past, row, Effect.KEPT if kept else Effect.REMOVED)
        for hit in hits:
            if hit not in (anyway or ()) and not any(_same_place(hit, row) for row in said):
                other = next((row for row in past.findings if _same_place(hit, row)), None)
                own = normalised(hit.code) in self._own_code
                yield self._place(past, hit, Effect.ADDED, other, own=own)

    @cached_property
    def _own_code(self) -> set[str]:
        edits = (
            Edit.between(each.original_diff, each.corrected_diff) for each in self._corrections
        )
        return {normalised(line) for edit in edits for line in edit.lines("-").split("\n")} - {""}

    def _of_row(self, past: PastReview, row: StoredFinding, effect: Effect) -> Place:
        hit = Hit(file=row.file, line=row.line, code=row.code)
        return self._place(past, hit, effect, row, own=str(row.pk) in self._own_findings)

    def _place(
        self, past: PastReview, hit: Hit, effect: Effect, row: StoredFinding | None, *, own: bool
    ) -> Place:
        number = past.review.pull.number if past.review.pull else None
        return Place(
            effect=effect,
            review_id=past.review.pk,
            pr_number=number,
            file=hit.file,
            line=hit.line,
            code=hit.code[:300],
            outcome=getattr(row, "lesson", None) or "unjudged",
            own_evidence=own or (past.review.repository_id, number) in self._own_pulls,
        )


def _same_place(hit: Hit, row: StoredFinding) -> bool:
    # A stored finding follows its code, so its line may have moved since.
    same_code = normalised(hit.code.partition("\n")[0]) == normalised(row.code.partition("\n")[0])
    nearby = row.source != "rule" and abs(hit.line - row.line) <= NEARBY_LINES
    return hit.file == row.file and (same_code or nearby)
