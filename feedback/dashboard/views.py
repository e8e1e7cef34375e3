"""A section as a page, or one of its tables as CSV."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from agnus.access.sight import sight_of
from agnus.admin.spreadsheets import csv_download
from agnus.models import Repository
from feedback.dashboard.page import Cell, Page, Panel
from feedback.dashboard.scope import DEFAULT_PERIOD, PERIODS, Scope, ScopeForm
from feedback.dashboard.sections import bugs, calibration, corpus, feedback, impact, operations


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    path: str
    build: Callable[[Scope], Page]


SECTIONS = [
    Section(title="Feedback", path="dashboard/", build=feedback.build),
    Section(title="Impact", path="dashboard/impact/", build=impact.build),
    Section(title="Bugs", path="dashboard/bugs/", build=bugs.build),
    Section(title="Corpus health", path="dashboard/corpus/", build=corpus.build),
    Section(title="Calibration", path="dashboard/calibration/", build=calibration.build),
    Section(title="Operations", path="dashboard/operations/", build=operations.build),
]


def show_section(request: HttpRequest, section: Section) -> HttpResponseBase:
    if not request.user.has_perm("reviews.view_storedfinding"):
        raise PermissionDenied
    reach = sight_of(request.user).reads
    form = ScopeForm(request.GET, reach)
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
        "repositories": reach.narrow(Repository.objects.all()).values_list("name", flat=True),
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


class Renderer:
    """Cells as HTML and as data for dashboard.js, with links only to what the reader may open.

    A page has up to a thousand cells, on which a template's loop would spend most of its time.
    """

    def __init__(self, may_open: Callable[[type[Model]], bool]) -> None:
        self._may_open = may_open

    def cell(self, cell: Cell) -> SafeString:
        url = self._url(cell)
        return format_html('<a href="{}">{}</a>', url, cell) if url else format_html("{}", cell)

    def body(self, panel: Panel) -> SafeString:
        rows = (
            (self.cell(name), format_html_join("", "<td>{}</td>", zip(map(self.cell, rest))))
            for name, *rest in panel.shown_rows
        )
        return format_html_join("\n", '<tr><th scope="row">{}</th>{}</tr>', rows)

    def drawing(self, panel: Panel) -> str:
        if not (chart := panel.chart) or panel.is_empty:
            return ""
        drawing = {
            "kind": chart.kind,
            "labels": [str(row[0]) for row in panel.rows],
            "label_name": panel.columns[0],
            "x": self._series(panel, chart.x, "") if chart.x else None,
            "series": [self._series(panel, name, colour) for name, colour in chart.series],
            "chosen": chart.chosen,
            "diagonal": chart.diagonal,
        }
        return json.dumps(drawing, separators=(",", ":"))

    def _series(self, panel: Panel, name: str, colour: str) -> dict[str, object]:
        cells = [row[panel.columns.index(name)] for row in panel.rows]
        points = [
            {"value": each.value, "text": str(each), "url": self._url(each)} for each in cells
        ]
        return {"name": name, "colour": colour, "unit": cells[0].unit, "points": points}

    def _url(self, cell: Cell) -> str | None:
        return cell.link.url if cell.link and self._may_open(cell.link.model) else None
