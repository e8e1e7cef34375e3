"""The weekly job that proposes rules from every connected repository."""

import time
from contextlib import nullcontext
from datetime import timedelta

from agnus.config import repository_settings
from agnus.diffs import TextTree
from agnus.jobs import Lease, enqueue
from agnus.jobs.skips import Skipped
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection, Repository
from agnus.repositories.identity import holds_its_name
from agnus.repositories.settings import config_for
from agnus.vocabulary import counted
from feedback.discovery.guides import read_guides
from feedback.discovery.study import Known, Study
from feedback.models import Proposal
from feedback.proposals.backtests.job import backtest_waiting
from feedback.proposals.drafts import analysis_gateway
from feedback.proposals.evidence import Ground
from reviews.context.history.imports import refresh_threads, watched_repositories
from reviews.context.standards import own_rules
from reviews.mirrors import mirror_of

# A large organisation is read in batches, which leaves the forge's rate limit to reviews.
BATCH = 10
PAUSE = timedelta(minutes=15)
RESERVE_SECONDS = 900


def discover_rules(lease: Lease, after: int = 0) -> str:
    lease.lock(lease.job.name)
    before, notes, skipped = Proposal.objects.count(), [], Skipped()
    repositories = list(watched_repositories().filter(pk__gt=after))
    for done, repository in enumerate(repositories):
        if done >= BATCH or time.monotonic() > lease.deadline - RESERVE_SECONDS:
            enqueue("discover-rules", delay=PAUSE, after=repository.pk - 1)
            left = counted(len(repositories) - done, "repository", "repositories")
            notes.append(f"Left for later batches: {left}.")
            break
        with skipped.on_error(repository):
            connection = repository.connection
            if connection and (waits := _discover(lease, repository, connection)):
                notes.append(f"{repository}: {waits}")
    made = Proposal.objects.count() - before
    backtest_waiting(lease)
    return "\n".join([f"{counted(made, 'new proposal')}.", *skipped.lines, *notes])


def _discover(lease: Lease, repository: Repository, connection: Connection) -> str:
    with forge_of(connection) as forge:
        if not holds_its_name(repository, forge):
            return "Another repository has taken its name."
        refresh_threads(repository, connection, forge)
        branch = forge.repository(repository.path).default_branch
        remote = forge.remote(repository.path)
    mirror = mirror_of(repository)
    tip = mirror.fetch_branch(remote, branch) if branch else None
    with mirror.tree(tip) if tip else nullcontext(TextTree({})) as tree:
        settings = repository_settings(config_for(repository).defaults, tree.read)
        own = own_rules(tree, settings)
        guides = read_guides(tree, settings, {each.path for each in own.vault.standards})
    study = Study(
        lease=lease,
        repository=repository,
        gateway=analysis_gateway(Ground.of(repository)),
        known=Known(repository, [*own.vault.standards, *own.built_in]),
    )
    return study.read(guides, settings)
