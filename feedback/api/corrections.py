"""`/api/v1/feedback/corrections`."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import RepositoryName, key_of
from agnus.errors import BadInput
from agnus.models import ApiKey, Repository, Role
from feedback.api.curated import Body, Curated
from feedback.corrections import intake
from feedback.corrections.other_fixes import MAX_CODE_CHARACTERS
from feedback.models import AnalysisType, Correction
from feedback.proposals.decisions import approve_correction, dismiss_correction

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}
_SIDE = f"A unified diff or plain code, of at most {MAX_CODE_CHARACTERS:,} characters."


class NewCorrectionSerializer(Body):
    original_diff = serializers.CharField(trim_whitespace=False, help_text=_SIDE)
    corrected_diff = serializers.CharField(trim_whitespace=False, help_text=_SIDE)
    repository = RepositoryName(
        allow_blank=True,
        help_text="By default, that of `evaluation_ids`, or the only one that the key sees.",
        **_OPTIONAL,
    )
    file_paths = serializers.ListField(
        child=serializers.CharField(max_length=4096), max_length=intake.MAX_PATHS, **_OPTIONAL
    )
    pr_number = serializers.IntegerField(min_value=1, max_value=2**31 - 1, **_OPTIONAL)
    context = serializers.CharField(  # type: ignore[assignment]
        allow_blank=True, max_length=intake.MAX_CONTEXT_CHARACTERS, **_OPTIONAL
    )
    evaluation_ids = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=intake.MAX_FINDINGS,
        help_text="Ids of the findings that it answers.",
        **_OPTIONAL,
    )


class CorrectionSerializer(serializers.ModelSerializer[Correction]):
    repository = serializers.CharField(source="repository.name", allow_null=True)
    file_paths = serializers.ListField(child=serializers.CharField())
    evaluation_ids = serializers.ListField(child=serializers.UUIDField())
    analysis_type = serializers.ChoiceField(AnalysisType.choices, allow_null=True)
    matched_rule_ids = serializers.ListField(child=serializers.CharField(), allow_null=True)
    candidate_statement = serializers.CharField(allow_null=True)
    note = serializers.CharField(allow_null=True, help_text="Why it waits, or led to nothing.")

    class Meta:
        model = Correction
        exclude = ["digest"]

    def to_representation(self, instance: Correction) -> dict[str, Any]:
        shown = super().to_representation(instance)
        for name in ("analysis_type", "candidate_statement", "note"):
            shown[name] = shown[name] or None
        return shown if instance.analysed else shown | {"matched_rule_ids": None}


class CorrectionFilter(django_filters.FilterSet):
    type = django_filters.ChoiceFilter("analysis_type", choices=AnalysisType.choices)
    repository = django_filters.CharFilter("repository__name", "iexact")

    class Meta:
        model = Correction
        fields = ["status"]


class Corrections(Curated[Correction]):
    queryset = Correction.objects.select_related("repository")
    serializer_class = CorrectionSerializer
    filterset_class = CorrectionFilter

    @property
    def write_role(self) -> Role:  # type: ignore[override]
        return Role.CURATOR if self.detail else Role.HOOK

    @extend_schema(operation_id="corrections_list")
    def list(self, request: Request) -> Response:
        """List corrections, newest first."""
        return self.show_page()

    @extend_schema(request=NewCorrectionSerializer, responses={201: CorrectionSerializer})
    def create(self, request: Request) -> Response:
        """Store a correction for the next analysis. A repeat answers with the stored one."""
        given, key = NewCorrectionSerializer.of(request).validated_data, key_of(request)
        if "repository" not in given:
            given["repository"] = _implied_repository(key, given.get("evaluation_ids", ()))
        correction = intake.submit_correction(sent_by=key.actor, **given)
        return self.show(correction, status=201)

    def retrieve(self, request: Request, id: str) -> Response:
        """One correction."""
        return self.show(self.get_object())

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def approve(self, request: Request, id: str) -> Response:
        """Approve the proposal that this correction is evidence for."""
        return self.show(approve_correction(self.get_object(), self.actor))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def dismiss(self, request: Request, id: str) -> Response:
        """Take this correction out of its proposal's evidence."""
        return self.show(dismiss_correction(self.get_object(), self.actor))


def _implied_repository(key: ApiKey, finding_ids: Sequence[UUID]) -> Repository | None:
    visible = key.visible_repositories()
    cited = list(visible.filter(findings__in=finding_ids).distinct()[:2])
    candidates = cited or list(visible[:2])
    if len(candidates) == 1:
        return candidates[0]
    if cited:
        raise BadInput("repository: Name one, as evaluation_ids are findings of several.")
    if key.limited:
        # With none, it would be evidence for the whole organisation's rules.
        raise BadInput("repository: Name one of those that this key is limited to.")
    return None
