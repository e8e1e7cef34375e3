"""The vote of a person who is signed in, from a review's page or from a comment's link."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from agnus.access.forge_rights import identity_at, voter_name
from agnus.access.sight import sight_of
from agnus.errors import TryLater
from agnus.forges.protocol import ForgeRefused
from agnus.limits.forge_pace import forge_of
from feedback.models import Signal
from feedback.models.signal import MAX_REASON
from feedback.signals.record import record_signal
from reviews.models import StoredFinding
from reviews.pages.shared import missing, readable


class VoteForm(forms.Form):
    signal = forms.ChoiceField(choices=Signal.Value)
    reason = forms.CharField(required=False, max_length=MAX_REASON)
    review = forms.UUIDField(required=False)  # whose page to go back to


@require_POST
@login_required
def vote(request: HttpRequest, id: UUID) -> HttpResponse:
    rows = StoredFinding.objects.select_related("repository__connection", "pull", "review")
    if not (finding := readable(request, rows, id)):
        return missing(request)
    form = VoteForm(request.POST)
    if not form.is_valid():
        name, (error, *_) = next(iter(form.errors.items()))
        messages.error(request, f"Nothing was recorded. {name}: {error}")
    else:
        try:
            messages.success(request, _cast(request, finding, form))
        except (ForgeRefused, TryLater):
            messages.error(request, "Nothing was recorded, as the forge did not answer. Try again.")
    page = reverse("review", args=[form.cleaned_data.get("review") or finding.review_id])
    return redirect(page)


def _cast(request: HttpRequest, finding: StoredFinding, form: VoteForm) -> str:
    value, reason = form.cleaned_data["signal"], form.cleaned_data["reason"]
    voter = voter_name(request.user, finding.repository)
    may_dismiss = _may_dismiss(request, finding)
    authority = Signal.Authority.WRITER if may_dismiss else Signal.Authority.UNVERIFIED
    with transaction.atomic():
        StoredFinding.objects.select_for_update().get(pk=finding.pk)  # a double click
        last = finding.signals.order_by("pk").last()
        said = (Signal.Source.PAGE, voter, value, authority)
        is_repeat = last and (last.source, last.voter, last.signal, last.authority) == said
        if not (last and is_repeat and reason in ("", last.reason)):
            record_signal(
                finding,
                value,
                source=Signal.Source.PAGE,
                authority=authority,
                voter=voter,
                reason=reason,
            )
    if value == Signal.Value.ACCEPTED:
        return f"You found {finding} helpful."
    if may_dismiss:
        return f"You dismissed {finding}."
    return f"Your vote against {finding} is recorded. Only write access dismisses a finding."


def _may_dismiss(request: HttpRequest, finding: StoredFinding) -> bool:
    """Those who could by a comment, and curators, who could with a key of their role."""
    repository, user = finding.repository, request.user
    identity = identity_at(user, repository)
    latest = (finding.pull and finding.pull.latest_review) or finding.review
    if identity and latest.review_settings.is_agent(identity.login):
        return False
    if user.has_perm("feedback.change_proposal") and sight_of(user).curates.holds(repository):
        return True
    if not (identity and repository.connection):
        return False
    with forge_of(repository.connection) as forge:
        return forge.can_write(repository.path, identity.login)
