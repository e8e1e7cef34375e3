"""`/api/v1/feedback/metrics` and `/api/v1/feedback/stats`."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agnus.api.access import RepositoryName, key_of
from agnus.models import Repository
from feedback.dashboard.metrics import Metrics, measure
from feedback.dashboard.stats import Stats, stats_of
from feedback.models import Correction, Proposal


class PeriodQuery(serializers.Serializer[Any]):
    repository = RepositoryName(required=False, allow_blank=True)
    since = serializers.DateTimeField(
        required=False, allow_null=True, help_text="An ISO 8601 date or time; UTC by default."
    )


def period_of(request: Request) -> tuple[QuerySet[Repository], datetime | None]:
    query = PeriodQuery(data=request.query_params, context={"request": request})
    query.is_valid(raise_exception=True)
    repositories = key_of(request).visible_repositories()
    if chosen := query.validated_data.get("repository"):
        repositories = repositories.filter(pk=chosen.pk)
    return repositories, query.validated_data.get("since")


class MetricsView(APIView):
    @extend_schema(parameters=[PeriodQuery], responses=Metrics)
    def get(self, request: Request) -> Response:
        """Accepted and rejected comments by day, by repository and by confidence."""
        return Response(measure(*period_of(request)).model_dump())


class StatsView(APIView):
    @extend_schema(parameters=[PeriodQuery], responses=Stats)
    def get(self, request: Request) -> Response:
        """Corrections by type and status, and the rules that came of them."""
        repositories, since = period_of(request)
        corrections, proposals = Correction.objects.all(), Proposal.objects.all()
        # Otherwise those that name no repository count too.
        if key_of(request).limited or request.query_params.get("repository"):
            corrections = corrections.filter(repository__in=repositories)
            proposals = proposals.filter(repository__in=repositories)
        if since:
            corrections = corrections.filter(created_at__gte=since)
            proposals = proposals.filter(decided_at__gte=since)
        return Response(stats_of(corrections, proposals).model_dump())
