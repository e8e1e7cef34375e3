"""What the gateway's ledger stores."""

from django.db import models

from agnus.encryption import EncryptedTextField
from agnus.models.repository import Repository


class ModelCall(models.Model):
    """One request to a chat endpoint. The texts are as sent and received: with their tokens.

    Of a later turn, `prompt` holds only what that turn added.
    """

    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="model_calls"
    )
    review_id = models.UUIDField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    endpoint = models.CharField(max_length=100)
    model = models.CharField(max_length=200, blank=True)
    purpose = models.CharField(max_length=50)
    input_tokens = models.PositiveIntegerField(default=0)
    cached_tokens = models.PositiveIntegerField(default=0, db_default=0)  # of `input_tokens`
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.FloatField(default=0)
    # Blanked once `compliance.retention_days` have passed.
    prompt = models.TextField(blank=True)
    completion = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.purpose} at {self.endpoint}"


class KeptReply(models.Model):
    """A reply that was paid for. It is kept until its review ends, for a retry to go on from."""

    repository = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="+")
    review_id = models.UUIDField()
    question = models.CharField(max_length=64)
    endpoint = models.TextField()
    turn = models.PositiveSmallIntegerField()
    # Not masked, as that would break the signatures that providers put in it.
    body = EncryptedTextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["review_id", "question", "endpoint", "turn"], name="one_reply_a_turn"
            )
        ]

    def __str__(self) -> str:
        return f"turn {self.turn} at {self.endpoint}"


class Spending(models.Model):
    """What one request counts against budgets: an estimate while it runs, then what it used."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, null=True, blank=True, related_name="spending"
    )
    review_id = models.UUIDField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)
    tokens = models.PositiveBigIntegerField()
    cost = models.FloatField()
    is_priced = models.BooleanField(default=False, db_default=False)  # so a cost of 0 is true
    # Empty once settled. An estimate that a killed worker left stops counting at this time.
    expires_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["repository", "created_at"]),
            models.Index(
                fields=["expires_at"],
                condition=models.Q(expires_at__isnull=False),
                name="spending_held",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.tokens} tokens"


class MonthTotal(models.Model):
    """An organisation's settled spending, which is too many rows to add up for each request."""

    organisation_number = models.BigIntegerField()  # 0 for work that belongs to none
    month = models.DateTimeField()
    tokens = models.PositiveBigIntegerField()
    cost = models.FloatField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["month", "organisation_number"], name="one_total_a_month"
            )
        ]

    def __str__(self) -> str:
        return f"{self.tokens} tokens in {self.month:%B %Y}"


class DeadEndpoint(models.Model):
    """An endpoint that all workers try last for a while."""

    identity = models.TextField(primary_key=True)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.identity
