"""What the routes of corrections, proposals and calibrations share."""

from typing import Any, Self, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from agnus.api.access import key_of
from agnus.models import Role


class Body(serializers.Serializer[Any]):
    @classmethod
    def of(cls, request: Request) -> Self:
        body = cls(data=request.data, context={"request": request})
        body.is_valid(raise_exception=True)
        return body

    def to_internal_value(self, data: Any) -> Any:
        """Null counts as left out."""
        given = super().to_internal_value(data)
        if unknown := sorted(set(data) - set(self.fields)):
            raise serializers.ValidationError({unknown[0][:60]: "There is no such field."})
        return {name: value for name, value in given.items() if value is not None}


Row = TypeVar("Row", bound=Model)


class Curated(viewsets.GenericViewSet[Row]):
    # Rows of a repository, which its keys read and its curators decide on.
    write_role = Role.CURATOR
    lookup_field = "id"

    def get_queryset(self) -> QuerySet[Row]:
        return key_of(self.request).reach.narrow(super().get_queryset())

    def filter_queryset(self, rows: QuerySet[Row, Any]) -> QuerySet[Row, Any]:
        return rows if self.detail else super().filter_queryset(rows)

    @property
    def actor(self) -> str:
        return key_of(self.request).actor

    def show(self, row: Row, status: int = 200) -> Response:
        return Response(self.get_serializer(row).data, status=status)

    def show_page(self) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
