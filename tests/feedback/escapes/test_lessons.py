from datetime import timedelta
from importlib import import_module

from django.db import connection
from django.utils import timezone

from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from agnus.models.reach import EVERYTHING
from agnus.repositories.erase import erase_repository
from feedback.dashboard.counts import over_time
from feedback.dashboard.scope import Scope
from feedback.models import Correction, DailyCount, EscapedBug, Proposal
from feedback.proposals.evidence import tags_of_evidence
from feedback.proposals.from_corrections import ESCAPED_ONCE
from reviews.models import StoredFinding
from tests.support.corpus import NO_PRINT, analyse, corpus, drafted
from tests.support.learning import settle, stored_finding
from workers.erasure import erase_person, occurrences

__all__ = ["corpus"]


def escaped(corpus, number, fix):
    """A bug of the pull request `number`."""
    pulls, repository = corpus.repository.pulls, corpus.repository
    sides = f"print(total{fix})", f"logger.info(total{fix})"
    return EscapedBug.objects.create(
        repository=repository,
        pull=pulls.get_or_create(number=number)[0],
        fix=pulls.create(number=fix, author="mender", title="Fix my slip"),
        line=fix,
        kind="missed",
        correction=corpus.correct(
            *sides, pr_number=number, sent_by="mender", context="Fix my slip"
        ),
    )


def test_it_takes_bugs_of_two_pull_requests_to_make_a_proposal(corpus):
    corpus.use_model(drafted(**NO_PRINT))
    escaped(corpus, 1, fix=2)
    escaped(corpus, 1, fix=3)
    assert (ESCAPED_ONCE in analyse(), len(corpus.model.requests)) == (True, 0)
    escaped(corpus, 4, fix=5)
    analyse()
    assert Proposal.objects.get().evidence_count == 3
    assert "This is an escaped bug" in str(corpus.model.requests[0])


def test_its_correction_has_the_tags_of_both_reviews(corpus):
    bug = escaped(corpus, 1, fix=2)
    for pull, tag in ((bug.pull, "pii"), (bug.fix, "phi")):
        corpus.repository.reviews.create(pull=pull, data_tags=[tag])
    assert tags_of_evidence(corpus.repository, corrections=[bug.correction]) == {"pii", "phi"}


def test_retention_and_erasure(corpus):
    old, new = escaped(corpus, 1, fix=2), escaped(corpus, 3, fix=4)
    EscapedBug.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=181))
    run_job(enqueue("purge").pk)
    assert list(Correction.objects.all()) == [new.correction]
    erase_person("mender", actor="maintainer")
    assert not occurrences("mender") + occurrences("slip")
    assert over_time(Scope(reach=EVERYTHING), "missed").totals == {"missed": 2}
    erase_repository(corpus.repository, actor="maintainer")
    assert (EscapedBug.objects.count(), DailyCount.objects.count()) == (0, 0)


def test_the_upgrade_counts_earlier_catches(repository):
    for severity in ("error", "warning"):
        settle(stored_finding(repository, severity=severity), "accepted")
    stored_finding(repository)  # never merged
    StoredFinding.objects.update(state="resolved")
    with connection.cursor() as cursor:
        cursor.execute(import_module("feedback.migrations.0019_caught_so_far").SO_FAR)
    assert over_time(Scope(reach=EVERYTHING), "caught").totals == {"caught": 1}
