"""Every route that Django knows, and a stored object for each address to name."""

import re
from dataclasses import dataclass
from uuid import uuid4

from django.contrib.auth.models import Group, User
from django.db import connection, transaction
from django.db.models import Model
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver
from django.utils import timezone

from agnus.models import ApiKey, AuditEvent, Connection, Grant, Job, Provider
from agnus.repositories.connect import create_repository
from feedback.models import EscapedBug, Signal, Suppression, Variant
from feedback.signals.record import record_signal
from reviews.fix_loop.rounds import start_loop
from reviews.requests import Submission
from tests.support.calibration import calibration, labelled_history
from tests.support.proposals import pending_proposal, stored_rule
from tests.support.submissions import BUGGY_DIFF

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
PAGES = (
    "admin/",
    "dashboard/",
    "account/",
    "findings/",
    "repositories/",
    "reviews/",
    "setup/",
    "sign-in/",
)
_PARAMETER = re.compile(r"\^?\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
_WRITE = re.compile(r"\b(?:INSERT INTO|UPDATE|DELETE FROM) \"(\w+)")


def routes(patterns=None, prefix=""):
    """As in `api/v1/rules/{id}`."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + _PARAMETER.sub(r"{\1\2}", str(each.pattern)).removesuffix("$")
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@dataclass(frozen=True)
class Answer:
    status: int
    location: str
    text: str
    written: frozenset[str]  # tables


def ask(client, method, path, body=b"", content_type="application/json"):
    """Whatever the request changes is undone."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, path, body, content_type)
        transaction.set_rollback(True)
    written = frozenset(table for each in queries for table in _WRITE.findall(each["sql"]))
    connection.queries_log.clear()
    return Answer(response.status_code, response.get("Location", ""), response.text, written)


def populated(name) -> dict[str, Model]:
    """A repository with one of everything, by model name."""
    repository = create_repository(name)[0]
    rule = stored_rule(repository, f"Never print in {name}.")
    proposal = pending_proposal(repository, f"Log in {name}.", rule=rule)
    proposal.patch = f"A patch for {name}"
    proposal.save()
    proposal.corrections.update(matched_rule_ids=[rule.pk], analysed=True)
    loop = start_loop(repository, Submission(diff=BUGGY_DIFF), None)
    labelled_history(repository, {"logic": "accepted"}, pulls=1)
    repository.findings.update(shown=True)
    finding = repository.findings.get()
    repository.reviews.update(status="done")
    vote = {"source": Signal.Source.API, "authority": Signal.Authority.WRITER}
    calibration(repository)
    pull, fix = (repository.pulls.create(number=number, title=name) for number in (901, 902))
    bug = {"pull": pull, "fix": fix, "finding": finding, "correction": proposal.corrections.get()}
    rows = [
        EscapedBug.objects.create(repository=repository, line=1, kind="overruled", **bug),
        *(repository, repository.organisation, rule, proposal, proposal.corrections.get()),
        *(loop, loop.rounds.get().review, finding, finding.judgement, calibration(repository)),
        record_signal(finding, Signal.Value.ACCEPTED, **vote),
        pull.overrides.create(author="maintainer", reason=name),
        Suppression.objects.create(repository=repository, kind="signature", remark=name),
    ]
    return {row._meta.model_name: row for row in rows}


def installation_rows() -> dict[str, Model]:
    """One of everything that belongs to no repository."""
    figures = ("reviews", "labelled", "accepted", "accepted_per_review", "cost_per_review")
    rows = [
        Connection.objects.create(kind="gitea", webhook_secret=uuid4().hex),
        ApiKey.objects.create(name="ci", role="hook"),
        User.objects.create_user("author"),
        Group.objects.create(name="readers"),
        provider := Provider.objects.create(name="Company", slug="company", kind="gitea"),
        Grant.objects.create(role="reader", provider=provider, group="auditors"),
        Variant.objects.create(measured_at=timezone.now(), **dict.fromkeys(figures, 1)),
        Job.objects.first(),
        AuditEvent.objects.first(),
    ]
    return {row._meta.model_name: row for row in rows}
