"""`/api/v1/calibrations`."""

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from feedback.api.curated import Body, Curated
from feedback.calibration.versions import roll_back, set_pinned
from feedback.models import Calibration


class CalibrationSerializer(serializers.ModelSerializer[Calibration]):
    organisation = serializers.CharField(source="organisation.name")
    repository = serializers.CharField(
        source="repository.name", allow_null=True, help_text="Null for the whole organisation."
    )
    category = serializers.CharField(help_text="Empty for all categories.")
    status = serializers.CharField(help_text="`in_force`, `superseded` or `rejected`.")

    class Meta:
        model = Calibration
        fields = [
            *("id", "organisation", "repository", "category", "version", "status", "pinned"),
            *("threshold", "sample_size", "judged_on", "precision", "recall"),
            *("recall_bound", "false_positive_rate", "ignored_share", "posted_share", "reason"),
            *("author", "created_at", "scorer", "curve", "bins"),
        ]


class RollbackSerializer(Body):
    plain = serializers.BooleanField(
        required=False, allow_null=True, help_text="Go back to the plain filter."
    )


class CalibrationFilter(django_filters.FilterSet):
    repository = django_filters.CharFilter("repository__name", "iexact")
    organisation = django_filters.CharFilter("organisation__name", "iexact")

    class Meta:
        model = Calibration
        fields = ["status", "category"]


class Calibrations(Curated[Calibration]):
    queryset = Calibration.objects.select_related("repository", "organisation")
    serializer_class = CalibrationSerializer
    filterset_class = CalibrationFilter

    def list(self, request: Request) -> Response:
        """List versions, newest first."""
        return self.show_page()

    def retrieve(self, request: Request, id: str) -> Response:
        """One version."""
        return self.show(self.get_object())

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pin(self, request: Request, id: str) -> Response:
        """Keep the version in force, whatever recalibration finds."""
        return self.show(set_pinned(self.get_object(), True, self.actor))

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def unpin(self, request: Request, id: str) -> Response:
        """Let recalibration replace it again."""
        return self.show(set_pinned(self.get_object(), False, self.actor))

    @extend_schema(request=RollbackSerializer)
    @action(["post"], detail=True)
    def rollback(self, request: Request, id: str) -> Response:
        """Restore this version or, if it is in force, the one before, as a new, pinned version."""
        calibration = self.get_object()
        plain = RollbackSerializer.of(request).validated_data.get("plain", False)
        return self.show(roll_back(calibration, self.actor, plain=plain))
