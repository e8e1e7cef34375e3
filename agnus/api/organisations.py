"""`/api/v1/organisations` and `/api/v1/settings`."""

import json
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import generics, serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agnus.api.access import key_of, visible_repository
from agnus.errors import BadInput
from agnus.models import Organisation
from agnus.repositories import settings


class OrganisationSerializer(serializers.ModelSerializer[Organisation]):
    settings = serializers.DictField(required=False, help_text="The keys of .agnus.yml.")
    locked = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)

    class Meta:
        model = Organisation
        fields = ["name", *settings.EDITABLE]
        read_only_fields = ["name"]

    def validate_settings(self, given: dict[str, Any]) -> dict[str, Any]:
        return settings.read_settings(json.dumps(given, ensure_ascii=False))

    def validate_locked(self, keys: list[str]) -> list[str]:
        return settings.checked_locks(keys)

    def validate_monthly_cost(self, cost: float | None) -> float | None:
        if cost is not None and not cost < float("inf"):
            raise serializers.ValidationError("It must be a number.")
        settings.check_budget(Organisation(monthly_cost=cost))
        return cost


class Organisations(generics.ListAPIView[Organisation]):
    """List organisations, with their settings and budgets."""

    queryset = Organisation.objects.none()
    serializer_class = OrganisationSerializer

    def get_queryset(self) -> QuerySet[Organisation]:
        return key_of(self.request).reach.narrow(Organisation.objects.all())


class OrganisationDetail(generics.RetrieveUpdateAPIView[Organisation]):
    """Read or change one. A `settings` or `locked` that is sent replaces the stored one."""

    serializer_class = OrganisationSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> Organisation:
        visible = key_of(self.request).reach.narrow(Organisation.objects.all())
        return generics.get_object_or_404(visible, name__iexact=self.kwargs["name"])

    @transaction.atomic
    def perform_update(self, serializer: serializers.BaseSerializer[Organisation]) -> None:
        if key_of(self.request).limited:
            raise PermissionDenied("This key is limited to some repositories.")
        # Saving writes every field, so they must be those of this moment.
        assert serializer.instance
        serializer.instance.refresh_from_db(from_queryset=Organisation.objects.select_for_update())
        before = dict(vars(serializer.instance))
        settings.record_changes(serializer.save(), before, actor=key_of(self.request).actor)


class Settings(BaseModel):
    repository: str
    items: list[settings.Applied]
    # What applies before the repository's file is read, for a client that reads it itself.
    above_the_file: dict[str, Any]


class AppliedSettings(APIView):
    @extend_schema(parameters=[OpenApiParameter("repository", required=True)], responses=Settings)
    def get(self, request: Request) -> Response:
        """Each setting that applies to a repository, and where its value comes from."""
        if not (name := request.query_params.get("repository")):
            raise BadInput("repository: Name one.")
        repository = visible_repository(request, name)
        answer = Settings(
            repository=repository.name,
            items=settings.applied(repository),
            above_the_file=settings.config_for(repository).defaults.model_dump(mode="json"),
        )
        return Response(answer.model_dump(mode="json"))
