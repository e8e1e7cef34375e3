"""What the pages of proposals and corrections share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest

from agnus.admin.read_only import ReadOnlyAdmin
from agnus.errors import BadInput

Row = TypeVar("Row")


class DecidingAdmin(ReadOnlyAdmin):
    """Rows that nobody edits, and on which whoever may `change` them decides."""

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"feedback.change_{self.opts.model_name}")

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        # What was dismissed must stay, or it would be proposed again.
        actions = super().get_actions(request)
        return {name: each for name, each in actions.items() if name != "delete_selected"}

    def decide_each(
        self,
        request: HttpRequest,
        rows: Iterable[Row],
        decide: Callable[[Row, str], object],
        done: str,
    ) -> None:
        """One that is refused does not hold up the others."""
        count = 0
        for row in rows:
            try:
                decide(row, request.user.get_username())
                count += 1
            except BadInput as error:
                messages.error(request, f"“{row}”: {error}")
        if count:
            messages.success(request, f"{count} {done}.")
