"""What a repository's rules and proposals already say."""

from collections.abc import Iterable

from django.db.models import Q

from agnus.models import Repository
from feedback.discovery.passages import Discovery, plain
from feedback.models import Proposal
from feedback.proposals.propose import SAME_STATEMENT
from reviews.core.likeness import overlap, stems
from rules.corpus import rules_of
from rules.values import Standard, data_tags_of

MAX_SHOWN_STATEMENT = 200


class Known:
    """Retired rules and dismissed proposals count too: the team has decided on those."""

    def __init__(self, repository: Repository, in_files: Iterable[Standard]) -> None:
        shared = Q(organisation=repository.organisation, repository=None)
        proposals = list(Proposal.objects.filter(Q(repository=repository) | shared))
        rules = [rule.content for rule in rules_of(repository)]
        rules += [*(each.content for each in in_files), *(each.content for each in proposals)]
        self.tags = data_tags_of(rules)
        self._stems = {rule.statement: stems(rule.statement) for rule in rules}
        self._quotes = {plain(quote["text"]) for each in proposals for quote in each.quotes}

    def covers(self, discovery: Discovery) -> bool:
        """By its words or, however the model words it this time, by the sentence it comes from."""
        if any(plain(quote.text) in self._quotes for quote in discovery.quotes):
            return True
        words = stems(discovery.content.statement)
        return any(overlap(words, known) >= SAME_STATEMENT for known in self._stems.values())

    def add(self, statement: str) -> None:
        self._stems[statement] = stems(statement)

    def nearest(self, text: str, characters: int) -> list[str]:
        words = stems(text)
        ranked = sorted(self._stems, key=lambda known: -overlap(words, self._stems[known]))
        return [each[:MAX_SHOWN_STATEMENT] for each in ranked[: characters // MAX_SHOWN_STATEMENT]]
