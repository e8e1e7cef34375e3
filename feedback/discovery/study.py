"""Turning one repository's guides and remarks into proposals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from django.db import transaction

from agnus.config import ReviewSettings
from agnus.gateway import Gateway, ModelFailed
from agnus.jobs import Lease
from agnus.models import Repository
from agnus.vocabulary import counted
from feedback.discovery.guides import Guide, plain_bullets
from feedback.discovery.passages import Discovery, Passage, draft_rules, plain
from feedback.discovery.remarks import recurring_remarks, thread_digest
from feedback.models import AnalysisType, Proposal
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground, tags_of_evidence
from feedback.proposals.propose import SAME_STATEMENT, Evidence, propose
from reviews.core.likeness import overlap, stems
from reviews.models import StudiedText
from rules.corpus import applying_to, rules_of
from rules.values import Standard, data_tags_of, inheriting

MAX_SHOWN_STATEMENT = 200

# For one repository in one run. The rest wait for the next.
MAX_CALLS = 10
MAX_PROPOSALS = 30
MAX_THREADS = 400
PASSAGE_CHARACTERS = 8000
MIN_PASSAGE_CHARACTERS = 500

NO_MODEL = "for a model: only plainly worded bullets can be read without one"
NO_ROOM = "for the next run: this one reached its limit"


class Known:
    """What rules and proposals say already, retired and dismissed too: those were decided on."""

    def __init__(self, repository: Repository, in_files: Iterable[Standard]) -> None:
        proposals = list(Proposal.objects.filter(applying_to(repository)))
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


@dataclass(kw_only=True)
class Study:
    lease: Lease
    repository: Repository
    gateway: Gateway
    known: Known
    proposed: int = 0

    def read(self, guides: Sequence[Guide], settings: ReviewSettings) -> str:
        """Says what waits, and why."""
        passages = self._unread(guides, settings)
        if not self.gateway.configured:
            for bullet in chain.from_iterable(map(plain_bullets, guides)):
                if self.proposed < MAX_PROPOSALS:
                    self._propose([bullet])
            return _waiting(len(passages), NO_MODEL)
        read, why = 0, NO_ROOM
        for passage in passages[:MAX_CALLS]:
            if self.proposed >= MAX_PROPOSALS:
                break
            try:
                self._study(passage)
                read += 1
            except ModelFailed as failure:
                why = f"for the next run: {failure}"
        return _waiting(len(passages) - read, why)

    @property
    def _size(self) -> int:
        """Of a passage, and of the known rules beside it."""
        room = self.gateway.prompt_budget // 3 or PASSAGE_CHARACTERS
        return max(MIN_PASSAGE_CHARACTERS, min(PASSAGE_CHARACTERS, room))

    def _unread(self, guides: Sequence[Guide], settings: ReviewSettings) -> list[Passage]:
        studied = set(self.repository.studied_texts.values_list("digest", flat=True))
        parts = (part for guide in guides for part in guide.passages(self._size))
        threads = [
            thread
            for thread in self.repository.threads.all()[:MAX_THREADS]
            if thread_digest(thread) not in studied
            and not (settings.ignores(thread.path) or settings.is_agent(thread.author))
        ]
        embedder = self.gateway.routed(
            tags=tags_of_evidence(self.repository, threads=threads)
        ).embedder
        # In turns, so that a long guide does not keep the remarks waiting for weeks.
        turns = zip_longest(
            (part for part in parts if studied.isdisjoint(part.digests)),
            recurring_remarks(threads, embedder),
        )
        return [passage for turn in turns for passage in turn if passage]

    def _study(self, passage: Passage) -> None:
        self.lease.confirm()
        known = self.known.nearest(passage.text, self._size)
        tags = tags_of_evidence(self.repository, threads=passage.threads, paths=[passage.source])
        gateway = self.gateway.routed(tags=tags | self.known.tags)
        drafts = draft_rules(gateway, passage, known, self.lease.deadline)
        discoveries = [replace(each, content=inheriting(each.content, tags)) for each in drafts]
        studied = [StudiedText(repository=self.repository, digest=d) for d in passage.digests]
        with transaction.atomic():
            self._propose(discoveries)
            StudiedText.objects.bulk_create(studied, ignore_conflicts=True)

    def _propose(self, discoveries: Iterable[Discovery]) -> None:
        for each in discoveries:
            if self.known.covers(each):
                continue
            draft = Draft(
                type=AnalysisType.NEW_RULE,
                content=each.content,
                explanation=each.explanation,
                confidence=each.confidence,
            )
            propose(Ground.of(self.repository), draft, Evidence(quotes=each.quotes))
            self.known.add(each.content.statement)
            self.proposed += 1


def _waiting(count: int, why: str) -> str:
    passages = f"{counted(count, 'passage')} of guides or recurring remarks"
    return f"{passages} must wait {why}" if count else ""
