"""`/api/v1/repositories`."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import generics, serializers
from rest_framework.exceptions import PermissionDenied

from agnus import audit
from agnus.api.access import key_of, visible_repository
from agnus.errors import Conflict
from agnus.models import Repository
from agnus.repositories.connect import create_repository


class RepositorySerializer(serializers.ModelSerializer[Repository]):
    forge = serializers.CharField(source="connection.kind", read_only=True, allow_null=True)
    effective_mode = serializers.CharField(read_only=True)

    class Meta:
        model = Repository
        fields = [
            "id",
            "name",
            "forge",
            "private",
            "mode",
            "effective_mode",
            "precision_threshold",
            "review_drafts",
            "created_at",
        ]
        read_only_fields = ["private"]

    def create(self, validated_data: dict[str, Any]) -> Repository:
        repository, created = create_repository(validated_data.pop("name"))
        if not created:
            raise Conflict(f"A repository named {repository.name} exists.")
        return self.update(repository, validated_data)


class RepositorySettingsSerializer(RepositorySerializer):
    class Meta(RepositorySerializer.Meta):
        read_only_fields = ["name", "private"]


class Repositories(generics.ListCreateAPIView[Repository]):
    """List repositories, or make a private one with no forge, for diffs sent by API."""

    queryset = Repository.objects.none()
    serializer_class = RepositorySerializer

    def get_queryset(self) -> QuerySet[Repository]:
        visible = key_of(self.request).visible_repositories()
        return visible.select_related("organisation", "connection")

    @transaction.atomic
    def perform_create(self, serializer: serializers.BaseSerializer[Repository]) -> None:
        if key_of(self.request).limited:
            raise PermissionDenied("This key is limited to some repositories.")
        audit.record_settings(serializer.save(), {}, actor=key_of(self.request).actor, created=True)


class RepositoryDetail(generics.RetrieveUpdateAPIView[Repository]):
    """Read or change one repository's settings."""

    serializer_class = RepositorySettingsSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> Repository:
        return visible_repository(self.request, "{owner}/{name}".format(**self.kwargs))

    @transaction.atomic
    def perform_update(self, serializer: serializers.BaseSerializer[Repository]) -> None:
        # Saving writes every field, so they must be those of this moment.
        assert serializer.instance
        serializer.instance.refresh_from_db(from_queryset=Repository.objects.select_for_update())
        before = dict(vars(serializer.instance))
        audit.record_settings(serializer.save(), before, actor=key_of(self.request).actor)
