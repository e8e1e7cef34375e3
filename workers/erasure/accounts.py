"""Erasing a person's admin user, their API keys and their name in the audit log."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.db.models import Q

from agnus.models import ApiKey, AuditEvent, AuditName
from agnus.repositories.erase import ERASED, dropping_admin_history
from workers.erasure.person import Person
from workers.erasure.tally import Tally


def erase_accounts(person: Person, tally: Tally) -> None:
    tally.update(ApiKey.objects.filter(name__iexact=person.login), name=ERASED, revoked=True)
    with dropping_admin_history():
        tally.delete(User.objects.filter(username__iexact=person.login))
    tally.delete(LogEntry.objects.filter(object_repr__iexact=person.login))
    actors = person.rows(AuditName, "text").filter(is_actor=True)
    # The subject of such an event quotes the cause that they gave.
    causes = AuditEvent.objects.filter(actor_number__in=actors.values("pk"), kind="rule_version")
    subjects = Q(pk__in=causes.values("subject_number")) | Q(text__iregex=person.mention)
    tally.delete(AuditName.objects.filter(subjects, is_actor=False))
    tally.delete(actors)
