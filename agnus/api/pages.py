"""Lists answer `{items, total, page, page_size}`."""

from typing import Any

from pydantic import BaseModel, create_model
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

MAX_PAGE_SIZE = 200


class PageQuery(serializers.Serializer[Any]):
    page = serializers.IntegerField(min_value=1, max_value=1_000_000, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=50)


class Pages(BasePagination):
    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        self.position = {"total": queryset.count(), **query.validated_data}
        size = self.position["page_size"]
        start = (self.position["page"] - 1) * size
        return list(queryset[start : start + size])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"items": data, **self.position})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        numbers = {name: {"type": "integer"} for name in ("total", "page", "page_size")}
        properties = {"items": schema, **numbers}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "in": "query",
                "schema": {"type": "integer", "minimum": 1, "maximum": vars(field)["max_value"]},
            }
            for name, field in PageQuery().fields.items()
        ]


def page_of(item: type[BaseModel]) -> dict[str, Any]:
    """Arguments of `extend_schema`, for a list whose items are not made by a serializer."""
    fields: dict[str, Any] = dict.fromkeys(("total", "page", "page_size"), int)
    page = create_model(f"{item.__name__}Page", items=list[item], **fields)  # type: ignore[valid-type]
    return {"responses": page, "parameters": [PageQuery], "filters": True}
