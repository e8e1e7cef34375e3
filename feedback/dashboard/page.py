"""What a page holds. Its charts, tables and CSV files are all made from the same cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from django.utils.text import slugify

from feedback.dashboard.scope import Link

SHOWN_ROWS = 60


class Unit(StrEnum):
    COUNT = "count"
    DECIMAL = "decimal"
    SHARE = "share"
    SECONDS = "seconds"
    COST = "cost"


@dataclass(frozen=True, kw_only=True)
class Cell:
    value: str | float | None
    unit: Unit = Unit.COUNT
    link: Link | None = None
    label: str = ""  # shown in place of the value

    def __str__(self) -> str:
        if self.value is None:
            return self.label or "\N{EN DASH}"
        if self.label or isinstance(self.value, str):
            return self.label or str(self.value)
        match self.unit:
            case Unit.COUNT:
                return f"{self.value:,.0f}"
            case Unit.DECIMAL:
                return f"{self.value:.2f}"
            case Unit.SHARE:
                return f"{self.value:.1%}"
            case Unit.COST:
                return f"{self.value:,.{2 if self.value >= 1 else 4}f}"
            case Unit.SECONDS:
                return _duration(self.value)


@dataclass(frozen=True, kw_only=True)
class Figure:
    title: str
    cell: Cell
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Chart:
    """A panel's first column, or `x`, against those in `series`."""

    kind: Literal["columns", "bars", "line", "steps", "curve"]
    series: tuple[tuple[str, str], ...]  # a column's name, and a colour of dashboard.css
    x: str = ""
    chosen: int | None = None  # the row to mark
    diagonal: bool = False


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    note: str
    empty: str  # what to do to fill it, with commands in backticks
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    chart: Chart | None = None
    wide: bool = False

    @property
    def slug(self) -> str:
        return slugify(self.title)

    @property
    def advice(self) -> list[str]:
        """Prose and commands, in turn."""
        return self.empty.split("`")

    @property
    def shown_rows(self) -> Sequence[Sequence[Cell]]:
        return self.rows if self.chart else self.rows[:SHOWN_ROWS]

    @property
    def is_empty(self) -> bool:
        if not self.chart or self.chart.kind in ("curve", "steps"):
            return not self.rows
        return not any(cell.value for row in self.rows for cell in row[1:])


@dataclass(frozen=True, kw_only=True)
class Page:
    figures: Sequence[Figure]
    panels: Sequence[Panel]
    notice: str = ""


def number(value: float | None, link: Link, unit: Unit = Unit.COUNT) -> Cell:
    return Cell(value=value, unit=unit, link=None if value is None else link)


def ratio(part: float, whole: float, link: Link, unit: Unit) -> Cell:
    return number(part / whole if whole else None, link, unit)


def cost(spent: float, unpriced: int, link: Link, shared_by: float = 1) -> Cell:
    """`unpriced` counts the requests that `spent` leaves out."""
    cell = ratio(spent, shared_by, link, Unit.COST)
    if not unpriced or cell.value is None:
        return cell
    return replace(cell, label=f"over {cell}") if spent else Cell(value=None, label="unknown")


def _duration(seconds: float) -> str:
    for size, name in ((86_400, "d"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {name}"
    return f"{seconds:.0f} s"
