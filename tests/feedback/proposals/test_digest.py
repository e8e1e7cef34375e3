import email.policy
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from django.contrib.auth.models import Group, User

from agnus.access.permissions import CURATORS
from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from feedback.models import AnalysisType
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, Quote, propose
from rules.values import RuleContent


class Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.inbox.append(
                    email.message_from_bytes(data, policy=email.policy.default)
                )
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@pytest.fixture
def smtp(monkeypatch):
    with ThreadingTCPServer(("127.0.0.1", 0), Smtp) as server:
        server.inbox, server.address = [], f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("AGNUS_SMTP_URL", f"smtp://{server.address}")
        monkeypatch.setenv("AGNUS_EMAIL_FROM", "agnus@example.com")
        yield server
        server.shutdown()


@pytest.fixture
def proposal(repository):
    group, _ = Group.objects.get_or_create(name=CURATORS)
    User.objects.create_user("maintainer", "maintainer@example.com").groups.add(group)
    User.objects.create_user("author", "author@example.com", is_active=False).groups.add(group)
    User.objects.create_user("stranger", "stranger@example.com")
    draft = Draft(type=AnalysisType.NEW_RULE, content=RuleContent(statement="Keep a < b & c."))
    quotes = [Quote(source="AGENTS.md", text="Keep them in order.")]
    return propose(Ground.of(repository), draft, Evidence(quotes=quotes))


def run(name="send-digest"):
    job = enqueue(name)
    run_job(job.pk)
    job.refresh_from_db()
    return job.outcome or job.last_error


def test_active_curators_are_told_what_waits(smtp, proposal):
    run("backtest")
    proposal.refresh_from_db()
    assert run() == "Sent 1 proposal to 1 curator."
    (message,) = smtp.inbox
    assert (message["From"], message["To"]) == ("agnus@example.com", "maintainer@example.com")
    for part in ("Keep a < b & c.", "Evidence: 1", proposal.backtest.summary, proposal.page_url):
        assert part in message.get_content()


def test_nothing_is_sent_when_nothing_waits(smtp, proposal):
    proposal.status = "dismissed"
    proposal.save()
    assert (run(), smtp.inbox) == ("Not sent: no proposal waits.", [])


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("AGNUS_SMTP_URL", "", "AGNUS_SMTP_URL is not set"),
        ("AGNUS_EMAIL_FROM", "", "set AGNUS_EMAIL_FROM"),
        ("AGNUS_SMTP_URL", "mail://agnus:hush@{}", "must be smtp://"),
        ("AGNUS_SMTP_URL", "smtp://agnus:hush@{}", "STARTTLS extension not supported"),
    ],
)
def test_it_says_why_it_sends_nothing(smtp, proposal, monkeypatch, name, value, said):
    monkeypatch.setenv(name, value.format(smtp.address))
    outcome = run()
    assert said in outcome
    assert "hush" not in outcome
    assert smtp.inbox == []
