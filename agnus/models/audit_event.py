"""The audit log. Triggers refuse to change or delete an event, and to change a name."""

import pgtrigger
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models
from django.db.models import CharField, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Cast, Coalesce, Concat, Now, NullIf

from agnus.models.repository import Repository

WORDS = SearchVector("details", config="simple")


def _refuse(name: str, operation: pgtrigger.Operation) -> pgtrigger.Trigger:
    return pgtrigger.Trigger(
        name=name,
        when=pgtrigger.Before,
        operation=operation,
        # Any session could skip a trigger by naming it in this setting, so empty that first.
        declare=[("_", "text := set_config('pgtrigger.ignore', '{}', true)")],
        func="RAISE 'The audit log is append-only.' USING ERRCODE = 'restrict_violation';",
    )


class AuditName(models.Model):
    """Words that may have to be erased one day, which is why events hold only their number."""

    text = models.TextField()
    is_actor = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["text"], condition=Q(is_actor=True), name="audit_actors")]
        triggers = [_refuse("erase_only", pgtrigger.Update)]

    def __str__(self) -> str:
        return self.text


class AuditEvent(models.Model):
    at = models.DateTimeField("time", db_default=Now(), db_index=True)
    kind = models.CharField(max_length=64, db_index=True)
    # Plain numbers and not foreign keys: an event outlives what it speaks of.
    actor_number = models.BigIntegerField()
    subject_number = models.BigIntegerField(null=True, blank=True)
    repository_number = models.BigIntegerField(null=True, blank=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        default_permissions = ["view"]
        # For admin's search.
        indexes = [
            models.Index(fields=["actor_number"], name="audit_by_actor"),
            models.Index(
                fields=["subject_number"],
                condition=Q(subject_number__isnull=False),
                name="audit_by_subject",
            ),
            GinIndex(WORDS, name="audit_by_word"),
        ]
        triggers = [_refuse("append_only", pgtrigger.Update | pgtrigger.Delete)]

    def __str__(self) -> str:
        return f"{self.kind} #{self.pk}"

    @classmethod
    def with_names(cls) -> QuerySet["AuditEvent"]:
        """Each event also has `actor`, `subject` and `repository`, as text."""
        return cls.objects.annotate(
            actor=_name("actor_number", AuditName, "text"),
            subject=_name("subject_number", AuditName, "text"),
            repository=_name("repository_number", Repository, "name"),
        )


def _name(number: str, table: type[models.Model], field: str) -> Coalesce:
    found = Subquery(table._default_manager.filter(pk=OuterRef(number)).order_by().values(field))
    erased = NullIf(Concat(Value("erased #"), Cast(number, CharField())), Value("erased #"))
    return Coalesce(found, erased, Value(""), output_field=models.TextField())
