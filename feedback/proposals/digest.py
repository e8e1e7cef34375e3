"""The weekly e-mail that tells curators what is waiting."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from urllib.parse import unquote, urlsplit

from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agnus.access.forge_rights import keep_current
from agnus.access.permissions import CURATORS
from agnus.access.sight import sight_of
from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from agnus.jobs import Lease
from agnus.models import Grant, Reach
from agnus.text_templates import text_templates
from agnus.vocabulary import counted
from feedback.models import Proposal

MAX_LISTED = 50
TIMEOUT_SECONDS = 30
REMINDED_FOR = timedelta(days=30)

_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
_TEMPLATES = text_templates("feedback", "templates/feedback")


def send_digest(lease: Lease) -> str:
    if not (url := setting("AGNUS_SMTP_URL")):
        return "Not sent: AGNUS_SMTP_URL is not set."
    if not (sender := setting("AGNUS_EMAIL_FROM")):
        raise BadInput("With AGNUS_SMTP_URL, set AGNUS_EMAIL_FROM to the sender's address.")
    server = _server(url)
    waiting = Proposal.objects.filter(status__in=Proposal.UNDECIDED)
    if not (total := waiting.count()):
        return "Not sent: no proposal waits."
    # One message for all who curate the same, so that a retry seldom reaches anyone twice.
    readers: dict[Reach, set[str]] = defaultdict(set)
    lapsed = set()
    for user in _curators():
        if reach := sight_of(user).curates:
            readers[reach].add(user.email)
        elif user.last_login and timezone.now() < user.last_login + REMINDED_FOR:
            lapsed.add(user.email)
    sent = [_message(reach.narrow(waiting), sender, to) for reach, to in readers.items()]
    if lapsed:  # their provider's word on their groups is too old to tell them any more
        body = "Sign in to Agnus to see whether proposals are waiting for you.\n"
        sent.append(EmailMessage("Agnus: proposals may be waiting", body, sender, sorted(lapsed)))
    if not (messages := [each for each in sent if each]):
        return "Not sent: no active curator of these has an e-mail address."
    lease.confirm()
    try:
        server.send_messages(messages)
    except OSError as error:
        raise TryLater(f"The mail server {server.host} did not take the digest: {error}") from None
    reached = sum(len(each.to) for each in messages)
    return f"Sent {counted(total, 'proposal')} to {counted(reached, 'curator')}."


def _curators() -> Iterator[User]:
    addressed = User.objects.filter(is_active=True).exclude(email="")
    yield from addressed.filter(groups__name=CURATORS, member=None)
    grants = Grant.objects.filter(role__in=[Grant.Role.CURATOR, Grant.Role.BOTH])
    groups = {(each.provider_id, each.group.lower()) for each in grants}
    members = addressed.exclude(member=None).prefetch_related("identities")
    for user in members.annotate(is_named=Exists(grants.filter(user=OuterRef("pk")))):
        theirs = {(i.provider_id, g.lower()) for i in user.identities.all() for g in i.groups}
        if user.is_named or theirs & groups:
            keep_current(user)
            yield user


def _message(waiting: QuerySet[Proposal], sender: str, to: set[str]) -> EmailMessage | None:
    if not (total := waiting.count()):
        return None
    listed = waiting.select_related("repository", "organisation")[:MAX_LISTED]
    body = _TEMPLATES.get_template("digest.txt").render(proposals=list(listed), total=total)
    return EmailMessage(f"Agnus: {counted(total, 'proposal')} waiting", body, sender, sorted(to))


def _server(url: str) -> EmailBackend:
    # The address may hold a password, so no message repeats it.
    advice = (
        "AGNUS_SMTP_URL must be smtp://, smtp+tls:// or smtps://, then user:password@host:port."
    )
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):
        raise BadInput(advice) from None
    if parts.scheme not in _PORTS or not parts.hostname:
        raise BadInput(advice)
    return EmailBackend(
        host=parts.hostname,
        port=port,
        username=unquote(parts.username or ""),
        password=unquote(parts.password or ""),
        use_ssl=parts.scheme == "smtps",
        # A password is never sent in clear.
        use_tls=parts.scheme == "smtp+tls" or (parts.scheme == "smtp" and bool(parts.password)),
        timeout=TIMEOUT_SECONDS,
    )
