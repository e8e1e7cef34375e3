"""What the routes of corrections, proposals and calibrations share."""

from typing import TypeVar

from django.db.models import Model, QuerySet
from rest_framework import generics
from rest_framework.response import Response

from agnus.api.access import key_of
from agnus.models import Role

Row = TypeVar("Row", bound=Model)


class CuratedView(generics.GenericAPIView[Row]):
    # Rows of a repository, which its keys read and its curators decide on.
    write_role = Role.CURATOR
    lookup_field = "id"

    def get_queryset(self) -> QuerySet[Row]:
        return key_of(self.request).narrow(super().get_queryset())

    @property
    def actor(self) -> str:
        return key_of(self.request).actor

    def show(self, row: Row, status: int = 200) -> Response:
        return Response(self.get_serializer(row).data, status=status)

    def show_page(self) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
