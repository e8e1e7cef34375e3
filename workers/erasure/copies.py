"""Erasing copies of a person's words. They are found through the rows that still name them."""

import re

from django.db.models import F, Q, QuerySet

from agnus.models import KeptReply, ModelCall
from feedback.models import Correction, Judgement, Proposal, Signal
from feedback.proposals.states import settle_corrections
from reviews.models import PullRequest, ReviewThread
from workers.erasure.person import Person
from workers.erasure.tally import Tally


def erase_copies(person: Person, tally: Tally) -> None:
    votes = person.rows(Signal, "voter")
    repeated = Judgement.objects.filter(
        finding__signals__in=votes, reason=F("finding__signals__reason")
    )
    tally.update(repeated.exclude(reason=""), reason="")
    _erase_quotes(person, tally)
    _erase_prompts(person, tally)


def _erase_quotes(person: Person, tally: Tally) -> None:
    words = set(person.rows(ReviewThread, "author").values_list("remark", flat=True))
    for replies in _answered_threads(person).values_list("replies", flat=True):
        words.update(reply["text"] for reply in replies if person.is_named_by(reply["author"]))

    def is_theirs(quote: dict[str, str]) -> bool:
        both = f"{quote['source']} {quote['text']}"
        return person.unnamed(both) != both or any(quote["text"] in text for text in words)

    for proposal in Proposal.objects.exclude(quotes=[]).select_for_update().iterator(100):
        if (kept := [each for each in proposal.quotes if not is_theirs(each)]) != proposal.quotes:
            tally.change(proposal, quotes=kept)
            settle_corrections(proposal)
            proposal.save(update_fields=["evidence_count"])


def _erase_prompts(person: Person, tally: Tally) -> None:
    """Any prompt for a repository where they wrote may quote them without their name."""
    corrections = person.rows(Correction, "sent_by")
    reasons = person.rows(Signal, "voter").exclude(reason="")
    written_in = (
        Q(repository__in=reasons.values("finding__repository"))
        | Q(repository__in=person.rows(ReviewThread, "author").values("repository"))
        | Q(repository__in=_answered_threads(person).values("repository"))
        | Q(repository__in=person.rows(PullRequest, "author").values("repository"))
        | Q(repository__in=corrections.values("repository"))
    )
    if corrections.filter(repository=None).exists():
        written_in |= Q(repository=None)
    named = Q(prompt__iregex=person.mention) | Q(completion__iregex=person.mention)
    calls = ModelCall.objects.exclude(prompt="", completion="").filter(written_in | named)
    tally.update(calls, prompt="", completion="")
    tally.delete(KeptReply.objects.filter(written_in))


def _answered_threads(person: Person) -> QuerySet[ReviewThread]:
    return ReviewThread.objects.filter(replies__iregex=f'"author": "{re.escape(person.login)}"')
