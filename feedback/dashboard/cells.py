"""Cells as HTML, and as the data that dashboard.js draws.

A page has up to a thousand cells, on which a template's loop would spend most of its time.
"""

from collections.abc import Callable

from django.db.models import Model
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from pydantic import BaseModel

from feedback.dashboard.page import Cell, Panel, Unit


class Point(BaseModel):
    value: str | float | None
    text: str
    url: str | None


class Series(BaseModel):
    name: str
    colour: str
    unit: Unit
    points: list[Point]


class Drawing(BaseModel):
    kind: str
    labels: list[str]
    label_name: str
    x: Series | None
    series: list[Series]
    chosen: int | None
    diagonal: bool


class Renderer:
    """Links only to what the reader may open."""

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
        return Drawing(
            kind=chart.kind,
            labels=[str(row[0]) for row in panel.rows],
            label_name=panel.columns[0],
            x=self._series(panel, chart.x, "") if chart.x else None,
            series=[self._series(panel, name, colour) for name, colour in chart.series],
            chosen=chart.chosen,
            diagonal=chart.diagonal,
        ).model_dump_json()

    def _series(self, panel: Panel, name: str, colour: str) -> Series:
        cells = [row[panel.columns.index(name)] for row in panel.rows]
        points = [Point(value=each.value, text=str(each), url=self._url(each)) for each in cells]
        return Series(name=name, colour=colour, unit=cells[0].unit, points=points)

    def _url(self, cell: Cell) -> str | None:
        return cell.link.url if cell.link and self._may_open(cell.link.model) else None
