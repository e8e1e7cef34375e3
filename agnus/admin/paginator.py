"""Pages of a list that may have millions of rows."""

import json
from functools import cached_property
from math import ceil
from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.views import ChangeList

ROWS_AHEAD = 1000
MAX_PAGE = 10**9  # keeps the offset within PostgreSQL's integers


class About(int):
    """An estimate, which says so wherever a template shows it."""

    def __str__(self) -> str:
        return f"about {int(self):,}"


class LookingAhead(Paginator):  # type: ignore[type-arg]
    """Reads only the keys, of one page and some rows after it. Past those, the count is a guess."""

    def __init__(self, rows: QuerySet[Any], per_page: int, number: int) -> None:
        super().__init__(rows, per_page)
        self._rows = rows
        self._skipped = (number - 1) * per_page
        self.keys = list(rows.values_list("pk", flat=True)[self._skipped :][: ROWS_AHEAD + 1])
        self._seen = self._skipped + len(self.keys)

    @cached_property
    def count(self) -> int:
        if len(self.keys) <= ROWS_AHEAD:
            return self._seen
        [planned] = json.loads(self._rows.order_by().values("pk").explain(format="json"))
        rounded = int(float(f"{planned['Plan']['Plan Rows']:.2g}"))
        return About(max(rounded, self._skipped + ROWS_AHEAD))

    @cached_property
    def num_pages(self) -> int:
        """Those that are known to exist."""
        return max(ceil(self._seen / self.per_page), 1)

    def page_rows(self) -> QuerySet[Any]:
        return self._rows.filter(pk__in=self.keys[: self.per_page])


class LongList(ChangeList):
    page_num: int

    def get_results(self, request: HttpRequest) -> None:
        if not 1 <= self.page_num <= MAX_PAGE:
            raise IncorrectLookupParameters
        pages = LookingAhead(self.queryset, self.list_per_page, self.page_num)
        if self.page_num > 1 and not pages.keys:
            # Its rows were deleted or decided on since the link was made.
            self.page_num = 1
            pages = LookingAhead(self.queryset, self.list_per_page, 1)
        self.paginator, self.result_count = pages, pages.count
        self.result_list = pages.page_rows()
        self.multi_page = pages.num_pages > 1
        self.can_show_all = self.show_full_result_count = False
        self.full_result_count, self.show_admin_actions = None, True
