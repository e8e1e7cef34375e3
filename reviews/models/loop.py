from uuid import uuid4

from django.db import models
from pydantic import TypeAdapter

from agnus.models import Repository
from reviews.core.loop_state import LoopState, Outcome
from reviews.models.pull_request import PullRequest
from reviews.models.review import Review

_STATE = TypeAdapter(LoopState)


class LoopStatus(models.TextChoices):
    REVIEWING = "reviewing"
    WAITING = "waiting"  # for the agent's next fix
    PASSED = "passed"
    ESCALATED = "escalated"


class Loop(models.Model):
    """A coding agent's attempts at one change, sent by API or pushed to a pull request."""

    class Handover(models.TextChoices):
        NONE = "none"
        # Set before the write: the forge may have it, so look before posting again.
        ATTEMPTED = "attempted"
        POSTED = "posted"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="loops")
    pull = models.ForeignKey(
        PullRequest, models.CASCADE, null=True, blank=True, related_name="loops"
    )
    status = models.CharField(max_length=16, choices=LoopStatus, default=LoopStatus.REVIEWING)
    round = models.PositiveIntegerField(default=1)
    max_rounds = models.PositiveIntegerField(null=True, blank=True)  # empty: as the settings say
    stored_state = models.JSONField(default=dict, blank=True)

    # The rest is for a pull request, whose latest round a rebase or a dismissal judges anew.
    stored_state_before = models.JSONField(default=dict, blank=True)
    head_sha = models.CharField(max_length=64, blank=True)
    fork_sha = models.CharField(max_length=64, blank=True)  # where that head left its base
    handover = models.CharField(max_length=16, choices=Handover, default=Handover.NONE)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.pull or self.repository}, round {self.round}"

    @property
    def state(self) -> LoopState:
        return _STATE.validate_python(self.stored_state)

    @state.setter
    def state(self, state: LoopState) -> None:
        self.stored_state = _STATE.dump_python(state, mode="json")
        running = state.outcome is Outcome.RUNNING
        self.status = LoopStatus.WAITING if running else LoopStatus(state.outcome)

    @property
    def state_before(self) -> LoopState:
        """As it was before the latest round."""
        return _STATE.validate_python(self.stored_state_before)


class LoopRound(models.Model):
    loop = models.ForeignKey(Loop, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveIntegerField()
    review = models.ForeignKey(Review, models.CASCADE, related_name="+")
    sent = models.CharField(max_length=64, blank=True)  # a keyed hash of a diff sent by API

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["loop", "number"], name="one_review_per_round")
        ]

    def __str__(self) -> str:
        return f"Round {self.number}"
