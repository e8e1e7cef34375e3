"""Erasing a person: their name, what they wrote, and the copies that were made of it."""

from collections import Counter

from django.db import transaction

from agnus import audit
from workers.erasure.accounts import erase_accounts
from workers.erasure.copies import erase_copies
from workers.erasure.leftovers import occurrences
from workers.erasure.person import Person, checked_login
from workers.erasure.tally import Tally
from workers.erasure.texts import erase_writings

__all__ = ["checked_login", "erase_person", "occurrences"]


@transaction.atomic
def erase_person(login: str, *, actor: str) -> Counter[str]:
    """Returns how many rows were changed or deleted, by model. Votes keep counting, unnamed."""
    person, tally = Person(login=checked_login(login)), Tally()
    erase_copies(person, tally)  # first, while their name still leads to them
    erase_writings(person, tally)
    erase_accounts(person, tally)
    audit.record("person_erased", actor=actor, rows=tally.by_model.total())
    return tally.by_model
