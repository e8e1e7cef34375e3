"""What the developers' pages have in common."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from agnus.access.forge_rights import look_for_public
from agnus.access.sight import sight_of
from agnus.models import Repository
from agnus.web import content_policy

Row = TypeVar("Row", bound=Model)


def readable(request: HttpRequest, rows: QuerySet[Row], pk: object) -> Row | None:
    """None both for one that does not exist, and for one that the person may not see."""
    user = request.user
    if not (sight_of(user).is_member or user.has_perm("reviews.view_review")):
        raise PermissionDenied
    row: Any = rows.filter(pk=pk).first()
    if row and not sight_of(user).reads.holds(row):
        look_for_public(user, row if isinstance(row, Repository) else row.repository)
        return row if sight_of(user).reads.holds(row) else None
    return row  # type: ignore[no-any-return]


def page(request: HttpRequest, template: str, status: int = 200, **context: Any) -> HttpResponse:
    response = render(request, f"reviews/{template}.html", context, status=status)
    response[content_policy.HEADER] = content_policy.NO_SCRIPTS
    return response


def missing(request: HttpRequest) -> HttpResponse:
    return page(request, "missing", status=404)
