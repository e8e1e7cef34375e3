"""The weekly e-mail that tells curators what is waiting."""

from urllib.parse import unquote, urlsplit

from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from agnus.environment import setting
from agnus.errors import BadInput, TryLater
from agnus.jobs import Lease
from agnus.text_templates import text_templates
from agnus.vocabulary import counted
from feedback.models import Proposal
from feedback.proposals.curators import CURATORS

MAX_LISTED = 50
TIMEOUT_SECONDS = 30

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
    curators = User.objects.filter(groups__name=CURATORS, is_active=True).exclude(email="")
    if not (addresses := sorted(set(curators.values_list("email", flat=True)))):
        return "Not sent: no active member of Curators has an e-mail address."
    listed = waiting.select_related("repository", "organisation")[:MAX_LISTED]
    body = _TEMPLATES.get_template("digest.txt").render(proposals=list(listed), total=total)
    subject = f"Agnus: {counted(total, 'proposal')} waiting"
    lease.confirm()
    try:
        # One message for all, so that a retry cannot reach some of them twice.
        EmailMessage(subject, body, sender, addresses, connection=server).send()
    except OSError as error:
        raise TryLater(f"The mail server {server.host} did not take the digest: {error}") from None
    return f"Sent {counted(total, 'proposal')} to {counted(len(addresses), 'curator')}."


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
