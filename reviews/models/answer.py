from typing import Any

from django.db import models
from pydantic import TypeAdapter

from agnus.vocabulary import choices
from reviews.core.result import AnswerNote
from reviews.core.talk import Outcome, Response
from reviews.models.pull_request import PullRequest

MAX_SAID = 500

_RESPONSE = TypeAdapter(Response)


class StoredAnswer(models.Model):
    """What came of a comment to Agnus. It is stored before it is posted, so it is paid for once."""

    id = models.UUIDField(primary_key=True, editable=False)  # follows from the comment
    pull = models.ForeignKey(PullRequest, models.CASCADE, related_name="answers")
    head_sha = models.CharField(max_length=64)
    thread_id = models.CharField(max_length=100, blank=True)  # empty in the conversation
    finding = models.ForeignKey(
        "reviews.StoredFinding", models.CASCADE, null=True, blank=True, related_name="answers"
    )
    author = models.CharField(max_length=255)
    may_teach = models.BooleanField(help_text="The author is a person with write access.")
    said = models.CharField(max_length=MAX_SAID, blank=True, help_text="The start of the comment.")
    outcome = models.CharField(max_length=16, choices=choices(Outcome))
    # Its texts are blanked, with `said`, once `compliance.retention_days` have passed.
    stored_response = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"{self.outcome} to {self.author}"

    @property
    def response(self) -> Response:
        return _RESPONSE.validate_python(self.stored_response)

    @response.setter
    def response(self, response: Response) -> None:
        self.stored_response = _RESPONSE.dump_python(response, mode="json")

    def without_texts(self) -> dict[str, Any]:
        """Its stored response, down to what the receipt needs."""
        return {**self.stored_response, "text": "", "title": "", "code": "", "convention": ""}

    @property
    def note(self) -> AnswerNote:
        response = self.response
        return AnswerNote(
            author=self.author,
            finding=self.finding_id,
            outcome=self.outcome,
            model=response.model,
            lookups=response.lookups,
            model_calls=response.usage.calls,
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            cost=response.usage.cost,
            is_priced=response.usage.is_priced if response.usage.cost else None,
        )
