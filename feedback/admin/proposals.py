"""The curators' queue, and the page of one proposal."""

from contextlib import suppress
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from unfold import widgets
from unfold.decorators import display

from agnus.access.sight import sight_of
from agnus.errors import BadInput, Conflict
from agnus.models import Reach
from agnus.vocabulary import counted
from feedback.admin.decisions import DecidingAdmin
from feedback.admin.rule_changes import FIELDS, field_changes
from feedback.admin.rules import trial_of
from feedback.models import Proposal
from feedback.models.signal import MAX_REASON
from feedback.proposals import decisions
from rules.forms import ContentForm
from rules.models import Rule
from rules.values import RuleContent

SHOWN_EVIDENCE = 20
MAX_IN_BULK = 100

_REVISED = "Your edits are saved, and are being backtested."

Status = Proposal.Status
_COLOURS = {
    Status.PENDING.label: "warning",
    Status.SHADOW.label: "info",
    Status.AWAITING_MERGE.label: "info",
    Status.APPROVED.label: "success",
}


class EditForm(ContentForm):
    # A proposal keeps no versions, so the form carries what it started from.
    opened = forms.JSONField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Rule
        fields = FIELDS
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


@admin.register(Proposal)
class ProposalAdmin(DecidingAdmin):
    list_display = ["proposed", "evidence", "backtest_summary", "state"]
    list_filter = ["status", "type", "repository"]
    list_select_related = ["repository", "organisation"]
    search_fields = ["stored_content__statement"]
    actions = ["approve", "shadow", "dismiss"]

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        undecided_first = Case(When(status__in=Proposal.UNDECIDED, then=0), default=1)
        return [undecided_first.asc(), "-evidence_count", "-created_at"]

    @display(description="proposal")
    def proposed(self, proposal: Proposal) -> str:
        return format_html(
            '<span class="agnus-cell"><b>{}</b><small>{} in {}</small></span>',
            proposal,
            proposal.get_type_display().capitalize(),
            proposal.repository or proposal.organisation,
        )

    @display(ordering="evidence_count")
    def evidence(self, proposal: Proposal) -> int:
        return proposal.evidence_count

    @display(description="backtest")
    def backtest_summary(self, proposal: Proposal) -> str:
        summary = backtest.summary if (backtest := proposal.backtest) else "None yet."
        return format_html('<span class="agnus-cell">{}</span>', summary)

    @display(description="status", label=_COLOURS)
    def state(self, proposal: Proposal) -> str:
        return proposal.get_status_display()

    @admin.action(description="Approve the selected proposals", permissions=["decide"])
    def approve(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> HttpResponse | None:
        return self._in_bulk(request, proposals, "Approve", "approved")

    @admin.action(description="Try the selected proposals in shadow", permissions=["decide"])
    def shadow(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> HttpResponse | None:
        return self._in_bulk(request, proposals, "Try in shadow", "now in shadow")

    @admin.action(description="Dismiss the selected proposals", permissions=["decide"])
    def dismiss(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> HttpResponse | None:
        return self._in_bulk(request, proposals, "Dismiss", "dismissed")

    def _in_bulk(
        self, request: HttpRequest, proposals: QuerySet[Proposal], verb: str, done: str
    ) -> HttpResponse | None:
        """The queue shows only statements, so this first shows each in full, and asks."""
        action, chosen = request.POST["action"], list(proposals[:MAX_IN_BULK])
        confirmed = "confirmed" in request.POST
        dismissal = DismissalForm(request.POST if confirmed and action == "dismiss" else None)
        if confirmed and not dismissal.errors:
            decide = partial(_decide, sent=request.POST, edit=None, dismissal=dismissal)
            self.decide_each(request, chosen, decide, done)
            return None
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": f"{verb}: {counted(len(chosen), 'proposal')}",
            "verb": verb,
            "action": action,
            "dismissal": dismissal if action == "dismiss" else None,
            "left_out": proposals.count() - len(chosen),
            "chosen": [(each, list(field_changes(each.before, each.content))) for each in chosen],
        }
        return TemplateResponse(request, "feedback/proposals_in_bulk.html", context)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download_patch)
        return [path("<str:id>/patch/", view, name="feedback_proposal_patch"), *super().get_urls()]

    def download_patch(self, request: HttpRequest, id: str) -> HttpResponse:
        if not (proposal := self.opened(request, id)).patch:
            raise Http404
        headers = {"Content-Disposition": f'attachment; filename="{proposal.pk}.patch"'}
        return HttpResponse(proposal.patch, "text/x-diff; charset=utf-8", headers=headers)

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        proposal: Proposal = self.opened(request, object_id)
        action = request.POST.get("action")
        edit = EditForm(request.POST if action in ("edit", "revise") else None, proposal)
        dismissal = DismissalForm(request.POST if action == "dismiss" else None)
        if action and not (edit.errors or dismissal.errors):
            try:
                curator = request.user.get_username()
                messages.success(request, _decide(proposal, curator, request.POST, edit, dismissal))
                return redirect(request.path)
            except BadInput as error:
                # Not a redirect, which would lose what was typed.
                messages.error(request, str(error))
                proposal = self.opened(request, object_id)
        details = _details(proposal, sight_of(request.user).reads)
        return self.page(request, proposal, edit=edit, dismissal=dismissal, **details)


@transaction.atomic
def _decide(
    proposal: Proposal,
    curator: str,
    sent: QueryDict,
    edit: EditForm | None,
    dismissal: DismissalForm,
) -> str:
    """Returns what to tell the curator."""
    action, current = sent["action"], decisions.undecided(proposal)
    edited = edit.content if edit and edit.is_bound else None
    if sent.get(f"seen-{proposal.pk}") != str(current.revision):
        if action == "revise" and edited == current.content:
            return _REVISED  # by the first of two clicks
        raise Conflict("This proposal has changed since you opened it. Read it again.")
    match action:
        case "approve" | "edit":
            approved = decisions.approve_proposal(proposal, curator, edited)
            waits = approved.status == Status.AWAITING_MERGE
            return "Approved. Merge the patch below." if waits else "Approved. It applies from now."
        case "revise" if edited:
            decisions.revise_proposal(proposal, curator, edited)
            return _REVISED
        case "shadow":
            decisions.try_in_shadow(proposal, curator)
            return "In shadow. Its findings will be recorded here, and not posted."
        case "dismiss":
            decisions.dismiss_proposal(proposal, curator, dismissal.cleaned_data["reason"])
            return "Dismissed. Only new evidence brings it back."
    raise BadInput("There is no such decision.")


def _details(proposal: Proposal, reach: Reach) -> dict[str, object]:
    lists: dict[str, QuerySet[Any]] = {
        "corrections": reach.narrow(proposal.corrections.all()),
        "rejections": reach.narrow(
            proposal.rejections.select_related("finding").order_by("-judged_at")
        ),
    }
    return {
        "undecided": proposal.status in Proposal.UNDECIDED,
        "trial": proposal.trial_rule and trial_of(proposal.trial_rule, reach),
        "changes": list(field_changes(proposal.before, proposal.content)),
        "backtest": proposal.backtest,
        **{name: rows[:SHOWN_EVIDENCE] for name, rows in lists.items()},
        **{f"{name}_total": rows.count() for name, rows in lists.items()},
    }
