from django.db import models


class EndpointSlot(models.Model):
    """One request's place at a model's endpoint, or in the line for it."""

    id = models.UUIDField(primary_key=True)
    endpoint = models.TextField()
    process = models.UUIDField()
    lane = models.TextField(help_text="Lanes take turns.")
    turn = models.BigIntegerField()
    held = models.BooleanField()
    expires_at = models.DateTimeField(help_text="Put off for as long as its process lives.")

    def __str__(self) -> str:
        return f"{self.lane} at {self.endpoint}"
