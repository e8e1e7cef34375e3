"""CSV in which a spreadsheet takes text for text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.http import StreamingHttpResponse

Row = Sequence[str | float | None]


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Row]) -> StreamingHttpResponse:
    # The mark makes Excel read UTF-8.
    head = "\ufeff" + ",".join(columns) + "\r\n"
    return StreamingHttpResponse(
        chain([head], _lines(rows)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )


def _lines(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_inert, row))
        yield line.getvalue()


def _inert(cell: str | float | None) -> str | float | None:
    """A spreadsheet would run a cell that starts like a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
