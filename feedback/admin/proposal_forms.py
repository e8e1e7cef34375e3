"""What a curator types on a proposal's page."""

from contextlib import suppress
from typing import Any

from django import forms
from unfold import widgets

from agnus.errors import BadInput
from feedback.models import Proposal
from feedback.models.signal import MAX_REASON
from rules.forms import ContentForm
from rules.models import Rule
from rules.values import RuleContent

_EDITABLE = [name for name in RuleContent.model_fields if name != "status"]


class EditForm(ContentForm):
    # A proposal keeps no versions, so the form carries what it started from.
    opened = forms.JSONField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Rule
        fields = _EDITABLE
        widgets = dict.fromkeys(("category", "severity"), widgets.UnfoldAdminSelectWidget)

    def __init__(self, data: Any, proposal: Proposal) -> None:
        stored = proposal.content.model_dump(mode="json")
        super().__init__(data, initial={**stored, "opened": stored})
        self._proposal = proposal

    def clean(self) -> None:
        now, opened = self._proposal.content, self.cleaned_data.get("opened", {})
        if not self.errors:
            self.read_content(now)
        is_behind = isinstance(opened, dict) and opened != self.initial["opened"]
        if is_behind and not self.errors and self._proposal.status in Proposal.UNDECIDED:
            with suppress(BadInput):
                self.catch_up(RuleContent.checked(opened), now, opened=now.model_dump_json())


class DismissalForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON,
        widget=widgets.UnfoldAdminTextareaWidget(attrs={"rows": 2}),
        help_text="Shown again if new evidence brings the proposal back.",
    )
