"""Panels that show a section's figures at each step in time."""

from collections import Counter
from collections.abc import Callable

from feedback.dashboard.counts import Timeline
from feedback.dashboard.page import Cell, Chart, Panel
from feedback.dashboard.scope import Scope

Cells = Callable[[Scope, Counter[str]], dict[str, Cell]]  # a section's figures, by name


class Trends:
    def __init__(self, timeline: Timeline, cells: Cells) -> None:
        self._step = timeline.step
        self._steps = [(each.name, cells(each.scope, each.counts)) for each in timeline.slices]

    def panel(self, title: str, note: str, empty: str, chart: Chart, *more: str) -> Panel:
        """`more` names the figures that are in its table, and not in its chart."""
        names = [*(name for name, _ in chart.series), *more]
        rows = [[step, *(cells[name] for name in names)] for step, cells in self._steps]
        columns = [self._step, *names]
        return Panel(title=title, note=note, empty=empty, chart=chart, columns=columns, rows=rows)
