"""What the team's verdicts on a rule's findings say about the rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from agnus.vocabulary import counted
from feedback.models import AnalysisType, Judgement, Outcome
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from rules.models import Rule
from rules.values import MAX_SCOPE, RuleContent

MIN_REJECTIONS_IN_A_PLACE = 2
MIN_REJECTIONS_TO_REDRAFT = 3
MAX_JUDGEMENTS = 20_000

_TEST_FILES = ("test_*", "*_test.*", "*.test.*", "*.spec.*")


@dataclass(frozen=True, kw_only=True)
class Record:
    """The verdicts on one rule's findings, in files that it still covers."""

    rule: Rule
    accepted: list[Judgement]
    rejected: list[Judgement]

    @property
    def mostly_rejected(self) -> bool:
        return len(self.rejected) >= max(MIN_REJECTIONS_TO_REDRAFT, len(self.accepted))


def records(ground: Ground) -> Iterator[Record]:
    rules = ground.rules().in_bulk()
    judged = Judgement.objects.filter(
        repository=ground.repository,
        lesson__in=[Outcome.ACCEPTED, Outcome.REJECTED],
        finding__rule_id__in=rules,
    )
    by_rule = defaultdict(list)
    for judgement in judged.select_related("finding").order_by("-judged_at")[:MAX_JUDGEMENTS]:
        by_rule[judgement.finding.rule_id].append(judgement)
    for rule_id, judgements in by_rule.items():
        content = rules[rule_id].content
        covered = [each for each in judgements if content.covers(each.finding.file)]
        yield Record(
            rule=rules[rule_id],
            accepted=[each for each in covered if each.lesson == Outcome.ACCEPTED],
            rejected=[each for each in covered if each.lesson == Outcome.REJECTED],
        )


def narrowed_scope(record: Record) -> tuple[Draft, list[Judgement]] | None:
    """Exclude the places where a rule is always rejected, if it is accepted elsewhere."""
    places = defaultdict(list)
    for judgement in record.rejected if record.accepted else ():
        for place in _places(judgement.finding.file):
            places[place].append(judgement)
    wanted = {place for each in record.accepted for place in _places(each.finding.file)}
    excluded: list[str] = []
    evidence: set[Judgement] = set()
    # The place that explains most comes first and, of equals, the narrowest folder.
    for place, rejected in sorted(places.items(), key=lambda item: _rank(*item)):
        unexplained = [each for each in rejected if each not in evidence]
        if place not in wanted and len(unexplained) >= MIN_REJECTIONS_IN_A_PLACE:
            excluded.append(place)
            evidence.update(unexplained)
    content = record.rule.content
    if not excluded or len(content.scope) + len(excluded) > MAX_SCOPE:
        return None
    scope = [*content.scope, *(f"!{place}" for place in excluded)]
    draft = Draft(
        type=AnalysisType.ADJUST_SCOPE,
        rule=record.rule,
        content=RuleContent.model_validate(content.model_dump() | {"scope": scope}),
        matched_rule_ids=(record.rule.pk,),
        explanation=f"Rejected {len(evidence)} times in {', '.join(excluded)} and never accepted "
        f"there, but accepted {counted(len(record.accepted), 'time')} elsewhere.",
        # The chance that the next one there is rejected too, by the rule of succession.
        confidence=round((len(evidence) + 1) / (len(evidence) + 2), 2),
    )
    return draft, list(evidence)


def _places(file: str) -> list[str]:
    """Patterns that cover the file: each folder above it, and its kind of test file."""
    path = PurePosixPath(file)
    folders = [f"/{folder}/" for folder in path.parents[:-1]]
    plain = [folder for folder in folders if re.fullmatch(r"[\w./@ -]{1,200}", folder)]
    return [*plain, *(pattern for pattern in _TEST_FILES if path.match(pattern))]


def _rank(place: str, rejected: Sequence[Judgement]) -> tuple[int, int]:
    return -len(rejected), -place.count("/")
