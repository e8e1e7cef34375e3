"""Whose rules a piece of evidence may change, and which data tags it brings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from django.db.models import Q, QuerySet

from agnus.models import Organisation, Repository
from agnus.redaction import tags_in
from agnus.repositories.settings import config_for
from agnus.vocabulary import DataTag
from feedback.models import Correction, EscapedBug, Judgement, Proposal
from reviews.models import Review, ReviewThread
from reviews.models.data_tags import tags_by_policy, tags_of_reviews
from rules.corpus import rules_of
from rules.models import Rule
from rules.values import RuleStatus


@dataclass(frozen=True, kw_only=True)
class Ground:
    organisation: Organisation
    repository: Repository | None  # None: the whole organisation

    @classmethod
    def of(cls, repository: Repository) -> Self:
        return cls(organisation=repository.organisation, repository=repository)

    def rules(self) -> QuerySet[Rule]:
        shared = Rule.objects.filter(organisation=self.organisation, repository=None)
        rules = rules_of(self.repository) if self.repository else shared
        return rules.filter(status=RuleStatus.ACTIVE)

    def proposals(self) -> QuerySet[Proposal]:
        return Proposal.objects.filter(organisation=self.organisation, repository=self.repository)


def tags_of_evidence(
    repository: Repository | None,
    *,
    corrections: Sequence[Correction] = (),
    judgements: Sequence[Judgement] = (),
    threads: Sequence[ReviewThread] = (),
    paths: Iterable[str] = (),
) -> frozenset[DataTag]:
    """By content, by policy for its files, and from the reviews that it comes from."""
    files = [*paths, *(path for each in corrections for path in each.file_paths)]
    files += [*(each.finding.file for each in judgements), *(each.path for each in threads)]
    findings = [
        *(pk for each in corrections for pk in each.evaluation_ids),
        *(j.pk for j in judgements),
    ]
    pulls = [*(each.pr_number for each in corrections), *(each.pr_number for each in threads)]
    escapes = EscapedBug.objects.filter(correction__in=[each.pk for each in corrections])
    for fix, file in escapes.values_list("fix__number", "file"):
        pulls.append(fix)
        files.append(file)
    sources = Review.objects.filter(
        Q(findings__in=findings) | Q(repository=repository, pull__number__in=pulls)
    )
    texts = [f"{each.original_diff}\n{each.corrected_diff}\n{each.context}" for each in corrections]
    return frozenset().union(
        tags_by_policy(config_for(repository), repository, files),
        tags_of_reviews(sources),
        *map(tags_in, [*texts, *(each.remark for each in threads)]),
    )
