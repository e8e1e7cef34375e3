"""Erasing a repository. Its rows in every app go with it, by their foreign keys."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Q, TextField
from django.db.models.functions import Cast

from agnus import audit
from agnus.models import AuditEvent, AuditName, Connection, ErasedRepository, Job, Repository

ERASED = "[erased]"


def as_word(name: str) -> str:
    """A pattern for the whole name, which Python and PostgreSQL read alike."""
    return rf"(?<![\w-]){re.escape(name)}(?![\w-])"


@transaction.atomic
def erase_repository(repository: Repository, *, actor: str) -> Counter[str]:
    """Returns how many rows went, by model. Each worker removes its own mirror."""
    # From here on, nobody can add a row that points to it.
    repository = Repository.objects.select_for_update().get(pk=repository.pk)
    number, named = repository.pk, as_word(repository.name)
    erased: Counter[str] = Counter()
    # Jobs that serve all repositories may have named it.
    Job.objects.filter(outcome__iregex=named).update(outcome=ERASED)
    Job.objects.filter(last_error__iregex=named).update(last_error=ERASED)
    forge = repository.connection.base_url if repository.connection else repository.base_url
    if forge and repository.forge_id is not None:
        ErasedRepository.objects.get_or_create(base_url=forge, forge_id=repository.forge_id)
    own = Q(target__iexact=repository.path, base_url=forge)
    if (connection := repository.connection) and not connection.is_above(repository.path):
        own |= Q(pk=connection.pk, target__contains="/")  # it was renamed since
    with dropping_admin_history():
        erased.update(repository.delete()[1])
        erased.update(Connection.objects.filter(own, repositories=None).delete()[1])
    erased.update(LogEntry.objects.filter(object_repr__iregex=named).delete()[1])
    subjects = AuditEvent.objects.filter(repository_number=number).values("subject_number")
    names = AuditName.objects.filter(Q(pk__in=subjects) | Q(text__iregex=named, is_actor=False))
    erased.update(names.delete()[1])
    audit.record("repository_erased", actor=actor, repository=number, rows=erased.total())
    return +erased


@contextmanager
def dropping_admin_history() -> Iterator[None]:
    """Admin's history quotes the rows that were edited, and would outlive those deleted here."""
    before = _history_of_living_rows()
    yield
    LogEntry.objects.filter(pk__in=before - _history_of_living_rows()).delete()


def _history_of_living_rows() -> set[int]:
    entries: set[int] = set()
    for kind in ContentType.objects.filter(pk__in=LogEntry.objects.values("content_type")):
        if model := kind.model_class():
            living = model._base_manager.order_by().values_list(Cast("pk", TextField()))
            history = LogEntry.objects.filter(content_type=kind, object_id__in=living)
            entries.update(history.values_list("pk", flat=True))
    return entries
