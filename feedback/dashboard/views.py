"""A section as a page, or one of its tables as CSV."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from agnus.admin.spreadsheets import csv_download
from agnus.models import Repository
from feedback.dashboard.cells import Renderer
from feedback.dashboard.page import Page
from feedback.dashboard.scope import DEFAULT_PERIOD, PERIODS, Scope, ScopeForm
from feedback.dashboard.sections import calibration, corpus, feedback, operations


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    path: str
    build: Callable[[Scope], Page]


SECTIONS = [
    Section(title="Feedback", path="dashboard/", build=feedback.build),
    Section(title="Corpus health", path="dashboard/corpus/", build=corpus.build),
    Section(title="Calibration", path="dashboard/calibration/", build=calibration.build),
    Section(title="Operations", path="dashboard/operations/", build=operations.build),
]


def show_section(request: HttpRequest, section: Section) -> HttpResponseBase:
    if not request.user.has_perm("reviews.view_storedfinding"):
        raise PermissionDenied
    form = ScopeForm(request.GET)
    page = section.build(form.scope()) if form.is_valid() else None
    if page and "export" in request.GET:
        return _export(page, request.GET["export"])

    @cache
    def may_open(model: type[Model]) -> bool:
        return admin.site.get_model_admin(model).has_view_or_change_permission(request)

    chosen = {
        "repository": str(form.cleaned_data.get("repository") or ""),
        "period": form.cleaned_data.get("period", DEFAULT_PERIOD),
    }
    renderer = Renderer(may_open)
    context = {
        **admin.site.each_context(request),
        **chosen,
        "title": "Dashboard",
        "sections": SECTIONS,
        "current": section,
        "query": urlencode(chosen),
        "repositories": Repository.objects.values_list("name", flat=True),
        "periods": PERIODS,
        "errors": [message for messages in form.errors.values() for message in messages],
    }
    if page:
        context |= {
            "notice": page.notice,
            "figures": [(each, renderer.cell(each.cell)) for each in page.figures],
            "panels": [(each, renderer.body(each), renderer.drawing(each)) for each in page.panels],
        }
    template = "feedback/dashboard/page.html"
    return TemplateResponse(request, template, context, status=200 if page else 400)


def _export(page: Page, name: str) -> HttpResponseBase:
    if name == "figures":
        figures = [[each.title, each.cell.value] for each in page.figures]
        return csv_download(name, ["Figure", "Value"], figures)
    for panel in page.panels:
        if panel.slug == name:
            rows = [[cell.value for cell in row] for row in panel.rows]
            return csv_download(name, panel.columns, rows)
    raise Http404
