"""`/api/v1/feedback/proposals`."""

from typing import Any

import django_filters
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from feedback.api.curated import Body, Curated
from feedback.models import Proposal
from feedback.models.backtest import Backtest
from feedback.models.signal import MAX_REASON
from feedback.proposals.decisions import (
    approve_proposal,
    dismiss_proposal,
    try_in_shadow,
    undecided,
)
from rules.serializers import RuleContentSerializer
from rules.values import MAX_STATEMENT


@extend_schema_field(Backtest)  # type: ignore[arg-type]
class BacktestField(serializers.JSONField):
    def to_representation(self, value: Any) -> Any:
        return value.model_dump(mode="json")


class QuoteSerializer(serializers.Serializer[Any]):
    source = serializers.CharField()  # type: ignore[assignment]
    text = serializers.CharField()
    url = serializers.CharField(required=False)


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    repository = serializers.CharField(source="repository.name", allow_null=True)
    rule_id = serializers.CharField(allow_null=True, help_text="The rule that it would change.")
    outcome_rule_id = serializers.CharField(
        source="applied_rule_id",
        allow_null=True,
        help_text="The rule on trial, or the one that approval made or changed.",
    )
    before = RuleContentSerializer(source="stored_before", allow_null=True)
    after = RuleContentSerializer(source="stored_content")
    backtest = BacktestField(allow_null=True)
    quotes = QuoteSerializer(many=True)
    url = serializers.CharField(source="page_url", help_text="Its page in admin.")

    class Meta:
        model = Proposal
        fields = [
            *("id", "type", "status", "repository", "rule_id", "before", "after", "explanation"),
            *("confidence", "evidence_count", "corrections", "rejections", "quotes", "backtest"),
            *("outcome_rule_id", "patch", "reason", "decided_by", "decided_at", "created_at"),
            "url",
        ]


class RuleEditsSerializer(Body, RuleContentSerializer):
    statement = serializers.CharField(max_length=MAX_STATEMENT, required=False)


class ApprovalSerializer(Body):
    content = RuleEditsSerializer(
        required=False, allow_null=True, help_text="Fields of the proposed rule to change first."
    )


class DismissalSerializer(Body):
    reason = serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=MAX_REASON
    )


class ProposalFilter(django_filters.FilterSet):
    repository = django_filters.CharFilter("repository__name", "iexact")

    class Meta:
        model = Proposal
        fields = ["status", "type"]


class Proposals(Curated[Proposal]):
    queryset = Proposal.objects.select_related("repository").prefetch_related(
        "corrections", "rejections"
    )
    serializer_class = ProposalSerializer
    filterset_class = ProposalFilter

    @extend_schema(operation_id="proposals_list")
    def list(self, request: Request) -> Response:
        """List proposals, those with the most evidence first."""
        return self.show_page()

    def retrieve(self, request: Request, id: str) -> Response:
        """One proposal."""
        return self.show(self.get_object())

    @extend_schema(request=ApprovalSerializer)
    @action(["post"], detail=True)
    def approve(self, request: Request, id: str) -> Response:
        """Change the rule or, if it lives in a repository's file, give the `patch` to that file."""
        proposal = self.get_object()
        edits = ApprovalSerializer.of(request).validated_data.get("content")
        # Read under the lock, so that an edit of other fields lasts.
        with transaction.atomic():
            edited = undecided(proposal).content.changed(**edits) if edits else None
            return self.show(approve_proposal(proposal, self.actor, edited))

    @extend_schema(request=DismissalSerializer)
    @action(["post"], detail=True)
    def dismiss(self, request: Request, id: str) -> Response:
        """Dismiss it and its corrections. Only new evidence brings it back."""
        proposal = self.get_object()
        reason = DismissalSerializer.of(request).validated_data.get("reason", "")
        return self.show(dismiss_proposal(proposal, self.actor, reason))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def shadow(self, request: Request, id: str) -> Response:
        """Run the proposed rule on new reviews, recording its findings and posting none."""
        return self.show(try_in_shadow(self.get_object(), self.actor))
