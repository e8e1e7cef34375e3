"""The signed links under each comment, and `/api/feedback`, the page behind them."""

import hmac
import time
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from agnus.access.sight import sight_of
from agnus.web import content_policy
from feedback.memory.suppressions import REASONS
from feedback.models import Signal
from feedback.models.signal import strongest_first
from feedback.signals.record import record_signal, strike
from reviews.models import StoredFinding

# A mail scanner opens both links within this many seconds. A person who does gets a button.
SCANNER_SECONDS = 10
_PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz")


def link_for(finding_id: UUID, signal: str) -> str:
    token = _token(settings.FEEDBACK_SECRET, str(finding_id), signal)
    query = urlencode({"id": finding_id, "signal": signal, "token": token})
    return f"{settings.AGNUS_BASE_URL}/api/feedback?{query}"


def is_genuine(finding_id: str, signal: str, token: str) -> bool:
    secrets = [settings.FEEDBACK_SECRET, *settings.FEEDBACK_SECRET_FALLBACKS]
    # As bytes, since `compare_digest` raises on text that is not ASCII.
    return any(
        hmac.compare_digest(_token(secret, finding_id, signal).encode(), token.encode())
        for secret in secrets
    )


def _token(secret: str, finding_id: str, signal: str) -> str:
    return hmac.digest(secret.encode(), f"{finding_id}:{signal}".encode(), "sha256").hex()


@csrf_exempt  # the token in the address is the proof, and a session never votes here
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def vote_link(request: HttpRequest) -> HttpResponse:
    finding_id, value, token = (request.GET.get(name, "") for name in ("id", "signal", "token"))
    reason = request.POST.get("reason", "")
    if value not in Signal.Value.values or not is_genuine(finding_id, value, token):
        return _page(request, 400, problem="this link is incomplete, or its token is wrong")
    if reason and (reason not in REASONS or value != Signal.Value.REJECTED):
        return _page(request, 400, problem="that is not one of the reasons on offer")
    try:
        finding = StoredFinding.objects.select_related("repository").get(pk=finding_id)
    except (StoredFinding.DoesNotExist, ValidationError):
        return _page(request, 404, problem="this comment is no longer stored")
    link = "?" + urlencode({"id": finding_id, "signal": value, "token": token})
    about = {"finding": finding, "link": link}
    if request.method == "POST":
        _vote(finding, value, reason)
    elif "voted" in request.GET:
        return _page(request, 200, **about, **_standing(finding, value, request.GET["voted"]))
    elif request.user.has_perm("reviews.view_review") and sight_of(request.user).reads.holds(
        finding
    ):
        # Anyone can make a browser open the link, so it alone must not vote in a person's name.
        return _page(request, 200, **about, signal=value, confirm=True, as_person=True)
    elif _is_automatic(request) or _needs_confirming(finding) or not _click(finding, value):
        return _page(request, 200, **about, signal=value, confirm=True)
    response = _page(request, 200, **about, **_standing(finding, value, reason))
    # The tab moves on to an address that only shows the vote, so that a reload casts none.
    response["Refresh"] = f"0; url={link}&{urlencode({'voted': reason})}"
    return response


def _is_automatic(request: HttpRequest) -> bool:
    return request.method == "HEAD" or any(name in request.headers for name in _PREFETCH_HEADERS)


def _needs_confirming(finding: StoredFinding) -> bool:
    chosen = finding.review.review_settings.feedback.confirm_links
    return not finding.repository.private if chosen is None else chosen


@transaction.atomic
def _click(finding: StoredFinding, value: str) -> bool:
    """Votes, unless the other link has just been opened too. Then neither counts."""
    row = StoredFinding.objects.filter(pk=finding.pk)
    # Locked, since a scanner may open both at once.
    opened = row.select_for_update().values_list("links_opened", flat=True).get()
    now = time.time()
    recent = {link: last for link, last in opened.items() if now - last["at"] < SCANNER_SECONDS}
    made = [pk for last in recent.values() for pk in last["signals"]]
    if scanned := bool(recent.keys() - {value}):
        for signal in finding.signals.filter(pk__in=made):
            strike(signal)
    elif new := _vote(finding, value, ""):
        made.append(new.pk)
    row.update(links_opened=recent | {value: {"at": now, "signals": made}})
    return not scanned


@transaction.atomic
def _vote(finding: StoredFinding, value: str, reason: str) -> Signal | None:
    """The same vote again adds no signal."""
    StoredFinding.objects.select_for_update().get(pk=finding.pk)  # a double click
    last = _last_vote(finding)
    if last and last.signal == value and reason in ("", last.reason):
        return None
    return record_signal(
        finding,
        value,
        source=Signal.Source.LINK,
        authority=Signal.Authority.UNVERIFIED,
        reason=reason,
        # On a public repository, anyone at all can follow the link.
        teaches=finding.repository.private,
    )


def _last_vote(finding: StoredFinding) -> Signal | None:
    return finding.signals.filter(source=Signal.Source.LINK).order_by("pk").last()


def _standing(finding: StoredFinding, value: str, own_reason: str) -> dict[str, object]:
    if not (last := _last_vote(finding)):
        return {"signal": value, "confirm": True}
    strongest = strongest_first(finding.signals.all())[0]
    outranked = strongest.authority > last.authority and strongest.signal != last.signal
    return {
        "signal": last.signal,
        "changed": last.signal != value,
        "outranked_by": strongest if outranked else None,
        # Another person's reason is not this one's to see.
        "reason": last.reason if last.reason == own_reason else "",
        "reasons": REASONS if value == last.signal == Signal.Value.REJECTED else (),
    }


def _page(request: HttpRequest, status: int, **context: object) -> HttpResponse:
    response = render(request, "feedback/vote.html", context, status=status)
    response[content_policy.HEADER] = content_policy.NO_SCRIPTS
    # With none at all, a browser would send the signed-in form from the origin `null`.
    response["Referrer-Policy"] = "same-origin" if context.get("as_person") else "no-referrer"
    return response
