from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.decorators import display

from agnus.errors import BadInput
from feedback.admin.learning_records import LearningRecordAdmin
from feedback.calibration.versions import roll_back, set_pinned
from feedback.models import Calibration

VERSIONS_SHOWN = 50

_ACTIONS: dict[str, Callable[..., Calibration]] = {
    "pin": partial(set_pinned, pinned=True),
    "unpin": partial(set_pinned, pinned=False),
    "rollback": roll_back,
    "plain": partial(roll_back, plain=True),
}


@admin.register(Calibration)
class CalibrationAdmin(LearningRecordAdmin):
    list_display = ["__str__", "state", "pinned", "cut_off", "sample_size", "author", "created_at"]
    list_filter = ["status", "repository", "organisation", "category"]
    list_select_related = ["repository", "organisation"]

    @display(label={"in force": "success"}, ordering="status")
    def state(self, calibration: Calibration) -> str:
        return calibration.get_status_display()

    @display(description="threshold", ordering="threshold")
    def cut_off(self, calibration: Calibration) -> str:
        return "plain filter" if calibration.threshold is None else f"{calibration.threshold:.3f}"

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        calibration = self.opened(request, object_id)
        if request.method == "POST":
            shown = self._act(request, calibration)
            return redirect("admin:feedback_calibration_change", shown.pk)
        weights = calibration.scorer["weights"] if calibration.scorer else {}
        return self.page(
            request,
            calibration,
            weights=sorted(weights.items(), key=lambda item: -abs(item[1])),
            versions=calibration.versions.defer("curve", "bins", "scorer")[:VERSIONS_SHOWN],
        )

    def _act(self, request: HttpRequest, calibration: Calibration) -> Calibration:
        try:
            if not (action := _ACTIONS.get(request.POST.get("action", ""))):
                raise BadInput("Choose one of the page's buttons.")
            # Undoing a version and restoring it are one action, told apart by its status.
            if request.POST.get("status", calibration.status) != calibration.status:
                raise BadInput(f"{calibration} has changed since you opened the page.")
            calibration = action(calibration, curator=request.user.get_username())
        except BadInput as error:
            self.message_user(request, str(error), messages.ERROR)
        else:
            pinned = "pinned" if calibration.pinned else "not pinned"
            self.message_user(request, f"{calibration} is in force, and {pinned}.")
        return calibration
