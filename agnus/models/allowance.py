from django.db import models


class Allowance(models.Model):
    """How much of a rate limit is spent. No row means that nothing is."""

    name = models.TextField(primary_key=True)
    full_at = models.DateTimeField(help_text="When all that was spent has been earned back.")

    def __str__(self) -> str:
        return self.name
