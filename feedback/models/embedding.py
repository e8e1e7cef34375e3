from django.db import models
from pgvector.django import VectorField

from agnus.models import Repository
from feedback.models.judgement import Judgement
from rules.models import Rule


class Embedding(models.Model):
    """One vector a row: PostgreSQL would store two out of line, and scans would crawl."""

    class Kind(models.TextChoices):
        REMARK = "remark"  # a judged comment's words, to compare new findings with
        EXAMPLE = "example"  # an accepted comment with its code, to compare diffs with

    judgement = models.ForeignKey(Judgement, models.CASCADE, related_name="+", db_index=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    model = models.TextField()
    vector = VectorField()  # of any length, as models differ

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judgement", "kind"], name="one_vector_per_kind")
        ]
        indexes = [models.Index(fields=["repository", "kind", "model"], name="vectors_to_search")]

    def __str__(self) -> str:
        return f"{self.kind} of {self.judgement_id}"


class RuleVector(models.Model):
    """A rule's embedding, to find the rules nearest to a correction."""

    rule = models.OneToOneField(Rule, models.CASCADE, primary_key=True, related_name="embedding")
    version = models.PositiveIntegerField()
    model = models.TextField()
    vector = VectorField()

    def __str__(self) -> str:
        return str(self.rule_id)
