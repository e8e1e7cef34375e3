"""The curators' queue, and the page of one proposal."""

from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from unfold.decorators import display

from agnus.errors import BadInput, Conflict
from feedback.admin.deciding import DecidingAdmin
from feedback.admin.proposal_forms import DismissalForm, EditForm
from feedback.admin.rule_changes import field_changes
from feedback.models import Proposal
from feedback.proposals import deciding
from reviews.models import StoredFinding
from reviews.pipeline.findings import Reason

SHOWN_EVIDENCE = 20

Status = Proposal.Status
_COLOURS = {
    Status.PENDING.label: "warning",
    Status.SHADOW.label: "info",
    Status.AWAITING_MERGE.label: "info",
    Status.APPROVED.label: "success",
}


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
    def approve(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self.decide_each(request, proposals, deciding.approve_proposal, "approved")

    @admin.action(description="Try the selected proposals in shadow", permissions=["decide"])
    def shadow(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        self.decide_each(request, proposals, deciding.try_in_shadow, "now in shadow")

    @admin.action(description="Dismiss the selected proposals", permissions=["decide"])
    def dismiss(self, request: HttpRequest, proposals: QuerySet[Proposal]) -> None:
        dismiss = partial(deciding.dismiss_proposal, reason="Dismissed from the queue.")
        self.decide_each(request, proposals, dismiss, "dismissed")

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
        edit = EditForm(
            request.POST if action in ("edit", "revise") else None,
            initial=proposal.content.model_dump(mode="json"),
        )
        dismissal = DismissalForm(request.POST if action == "dismiss" else None)
        if action and not (edit.errors or dismissal.errors):
            try:
                messages.success(request, _decide(request, proposal, edit, dismissal))
                return redirect(request.path)
            except BadInput as error:
                # Not a redirect, which would lose what was typed.
                messages.error(request, str(error))
                proposal = self.opened(request, object_id)
        return self.page(request, proposal, edit=edit, dismissal=dismissal, **_details(proposal))


def _decide(
    request: HttpRequest, proposal: Proposal, edit: EditForm, dismissal: DismissalForm
) -> str:
    """Returns what to tell the curator."""
    curator, action = request.user.get_username(), request.POST["action"]
    if request.POST.get("seen") != proposal.content.digest():
        raise Conflict("This proposal was edited after you opened it. Read it again.")
    match action:
        case "approve" | "edit":
            edited = edit.content if action == "edit" else None
            approved = deciding.approve_proposal(proposal, curator, edited)
            waits = approved.status == Status.AWAITING_MERGE
            return "Approved. Merge the patch below." if waits else "Approved. It applies from now."
        case "revise":
            deciding.revise_proposal(proposal, curator, edit.content)
            return "Your edits are saved, and are being backtested."
        case "shadow":
            deciding.try_in_shadow(proposal, curator)
            return "In shadow. Its findings will be recorded here, and not posted."
        case "dismiss":
            deciding.dismiss_proposal(proposal, curator, dismissal.cleaned_data["reason"])
            return "Dismissed. Only new evidence brings it back."
    raise BadInput("There is no such decision.")


def _details(proposal: Proposal) -> dict[str, object]:
    undecided = proposal.status in Proposal.UNDECIDED
    trial = StoredFinding.objects.filter(
        curated=True, rule_id=proposal.outcome_rule_id, reason=Reason.SHADOW
    )
    lists: dict[str, QuerySet[Any]] = {
        "corrections": proposal.corrections.all(),
        "rejections": proposal.rejections.select_related("finding").order_by("-judged_at"),
        "trial_hits": trial.select_related("pull").order_by("-created_at"),
    }
    return {
        "undecided": undecided,
        "stale": proposal.status == Status.STALE or (undecided and proposal.is_stale),
        "seen": proposal.content.digest(),
        "changes": list(field_changes(proposal.before, proposal.content)),
        "backtest": proposal.backtest,
        **{name: rows[:SHOWN_EVIDENCE] for name, rows in lists.items()},
        **{f"{name}_total": rows.count() for name, rows in lists.items()},
    }
