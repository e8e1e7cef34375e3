from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Now

from agnus.models import Repository


class ParsedFile(models.Model):
    """The names and line numbers in one version of a file. It holds no code."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=100)  # the blob's id, its language and the parser's version
    names = ArrayField(models.TextField())
    outline = models.TextField()
    seen_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "key"], name="one_parse_per_blob")
        ]
        # Every search would scan the pending list that fast updates keep.
        indexes = [GinIndex(fields=["names"], name="files_by_name", fastupdate=False)]

    def __str__(self) -> str:
        return self.key
