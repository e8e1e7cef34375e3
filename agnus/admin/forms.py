"""Forms that never save over a change that their user has not seen."""

import secrets
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import unquote
from django.db import transaction
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from agnus.admin.sighted import SightedAdmin


class EditingAdmin(SightedAdmin):
    """Each form carries `seen`: a digest of the row that it showed. For a new row it is random."""

    change_form_before_template = "agnus/seen.html"

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        with transaction.atomic():
            posted = request.method == "POST" and object_id
            row = self.get_object(request, unquote(object_id or "")) if posted else None
            if row and self.has_change_permission(request):
                # Locked until it is saved, so that nothing comes between the check and the save.
                row = self.model._base_manager.select_for_update().filter(pk=row.pk).first()
                if row and self._would_undo(request, row):
                    stale = (
                        f"Nothing was saved: {row} was changed after you opened the form."
                        " This is how it stands now. Make your change again if it is still needed."
                    )
                    self.message_user(request, stale, messages.ERROR)
                    return HttpResponseRedirect(request.get_full_path())
            return super().changeform_view(request, object_id, *args, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        # A form that comes back with errors still rests on what it first showed.
        row = context["original"]
        seen = request.POST.get("seen") or (row and self._digest(request, row))
        context["seen"] = seen or secrets.token_hex(32)
        return super().render_change_form(request, context, *args, **kwargs)

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        """One by one, so that each is audited."""
        for row in queryset:
            self.delete_model(request, row)

    def _would_undo(self, request: HttpRequest, row: Any) -> bool:
        if request.POST.get("seen", "") in ("", self._digest(request, row)):
            return False
        # The second of a double click asks for what is there already.
        form = self.get_form(request, row, change=True)(request.POST, instance=row)
        return bool(form.has_changed() or not form.fields)  # a row that is closed has no fields

    def _digest(self, request: HttpRequest, row: Any) -> str:
        values = model_to_dict(row, list(self.get_form(request, row, change=True).base_fields))
        state = {
            name: sorted(str(getattr(each, "pk", each)) for each in value)
            if isinstance(value, list)
            else value
            for name, value in values.items()
        }
        return salted_hmac("agnus.admin.seen", repr(state), algorithm="sha256").hexdigest()
