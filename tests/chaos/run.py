"""One run: open the pull requests, meddle, wait for quiet, and audit."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from math import inf
from threading import Event

from tests.chaos.audit import Harm, harms, harms_to_answer, look_at
from tests.chaos.changes import answer, prepare_changes
from tests.chaos.cluster import running_cluster
from tests.chaos.faults import FAULTS_OF_ANSWERS, plan
from tests.chaos.meddling import Meddler

REVIEWS_A_REPOSITORY = 40
MAX_REPOSITORIES = 4
IN_FLIGHT = 16
SPARES = 8  # pull requests that are opened only while some fault has yet to strike
REPORT_SECONDS = 60
GIVE_UP_SECONDS = 240  # with no review ending

_UNFINISHED = "SELECT count(*) FROM agnus_job WHERE state IN ('queued', 'running')"
_STUCK = """
    SELECT name, id, state, last_error FROM agnus_job
    WHERE state IN ('queued', 'running') AND created_at < now() - interval '2 minutes'"""
# The audit's own record, since a job's row does not count its starts.
_RECORD_STARTS = """
    CREATE TABLE starts (job bigint, was text);
    CREATE FUNCTION note_start() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO starts VALUES (OLD.id, OLD.state); RETURN NULL; END';
    CREATE TRIGGER note_start AFTER UPDATE ON agnus_job FOR EACH ROW
        WHEN (NEW.lease_token IS DISTINCT FROM OLD.lease_token AND NEW.state = 'running')
        EXECUTE FUNCTION note_start()"""
_ATTEMPTS = """
    SELECT head_sha, count(*) FROM starts JOIN agnus_job ON job = agnus_job.id
    JOIN reviews_review ON arguments ->> 'review_id' = reviews_review.id::text
    WHERE name = 'review' GROUP BY head_sha"""
_STARTED_TWICE = "SELECT 'job #' || job FROM starts WHERE was <> 'queued'"
# Every other period is longer than a minute, and begins on one.
_SCHEDULED_TWICE = """
    SELECT name FROM agnus_job WHERE arguments = '{}' AND key <> '' AND name <> 'follow-up'
    GROUP BY name, date_trunc('minute', created_at) HAVING count(*) > 1"""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    pulls: int
    heads: int
    replies: int
    seconds: float
    planned: Counter
    struck: Counter
    harms: list  # of a kind and its description
    lost_leases: dict  # how many jobs lost so many
    catch_up: str

    @property
    def never_struck(self):
        return [name for name in self.planned if not self.struck[name]]


def run(faults, *, reviews, seed, lease, folder, replies=0, forge="gitea"):
    planned = plan(faults, reviews, seed)
    with running_cluster(folder, lease, forge) as cluster:
        changes = _set_up(cluster, reviews + SPARES)
        meddler, began = Meddler(cluster, changes, planned), time.monotonic()
        catch_up = _drive(cluster, meddler, changes[:reviews], changes[reviews:])
        (folder / "calls.log").write_text("".join(meddler.diary))
        changes = [change for change in changes if change.opened]
        found = _audit(cluster, changes)
        counts = Counter(each.fault.name for each in sorted(planned, key=_order_in(faults)))
        answered = [each for each in changes if not each.poisonous][:replies]
        if answered:
            again = _converse(cluster, changes, answered, seed)
            (folder / "answers.log").write_text("".join(again.diary))
            counts.update(f"{fault.name} (answer)" for fault in FAULTS_OF_ANSWERS)
            meddler.struck.update({f"{name} (answer)": n for name, n in again.struck.items()})
            for change in answered:
                said = f"{change} {sorted(change.suffered)}"
                found += [(harm, f"{said}: {words}") for harm, words in harms_to_answer(change)]
        seconds = time.monotonic() - began
        lost = "SELECT lost_leases, count(*) FROM agnus_job GROUP BY 1 ORDER BY 1"
        return Outcome(
            pulls=len(changes),
            heads=sum(len(change.pushed) for change in changes),
            seconds=seconds,
            replies=len(answered),
            planned=counts,
            struck=meddler.struck,
            harms=found,
            lost_leases=dict(cluster.sql(lost)),
            catch_up=catch_up,
        )


def _order_in(faults):
    return lambda planned: faults.index(planned.fault)


def _set_up(cluster, reviews):
    with ThreadPoolExecutor(1) as thread:
        started = thread.submit(cluster.start_agnus)
        forge = cluster.forge.start()
        team = forge.create_organisation()
        count = min(max(reviews // REVIEWS_A_REPOSITORY, 1), MAX_REPOSITORIES)
        changes = []
        for first in range(count):
            repository = forge.create_repository(organisation=team)
            changes += prepare_changes(repository, range(first, reviews, count))
        started.result()
    cluster.sql(_RECORD_STARTS)
    cluster.model.respond = answer
    address = f"{cluster.to_forge.url}/{team}"
    cluster.run("connect", address, "--forge", forge.kind, AGNUS_FORGE_TOKEN=forge.bot.token)
    return sorted(changes, key=lambda change: change.index)


def _drive(cluster, meddler, changes, spares):
    """Returns what the catch-up job said."""
    stop = Event()

    def open_pulls(repository):
        for change in (each for each in changes if each.repository is repository):
            while cluster.sql(f"{_UNFINISHED} AND run_after <= now()")[0][0] >= IN_FLIGHT:
                if stop.wait(0.3):
                    return
            meddler.opened += 1
            change.open()

    def quiet():
        return not meddler.busy and cluster.sql(_UNFINISHED) == [(0,)] and not meddler.busy

    def settle(*tasks):
        _keep_up(cluster, until=lambda: all(t.done() for t in tasks) and (meddler.spent or quiet()))
        for task in tasks:
            task.result(timeout=0)

    with ThreadPoolExecutor(MAX_REPOSITORIES) as threads:
        try:
            settle(*(threads.submit(open_pulls, each) for each in {c.repository for c in changes}))
            for spare in takewhile(lambda _: meddler.owes_a_fault, spares):
                spare.open()
                settle(threads.submit(spare.announced[spare.heads[0]].wait, 60))
            meddler.stop()
            # The schedule would take up to five minutes to come round to it.
            caught_up = threads.submit(cluster.run, "run", "catch-up")
            _keep_up(cluster, until=lambda: caught_up.done() and quiet())
        finally:
            stop.set()
        return caught_up.result()


def _converse(cluster, changes, answered, seed):
    """Objects to a finding on each, while each fault strikes once. Returns the meddler."""
    meddler = Meddler(cluster, changes, plan(FAULTS_OF_ANSWERS, 1, seed))

    def is_quiet():
        return not meddler.busy and cluster.sql(_UNFINISHED) == [(0,)] and not meddler.busy

    def is_idle():
        return cluster.sql(f"{_UNFINISHED} AND run_after <= now()")[0][0] < 2

    for turn, change in enumerate(answered):
        repository, forge = change.repository, change.repository.forge
        change.suffered.clear()
        inline = repository.inline_comments(change.number)
        standing = next(each for each in inline if "**Resolved**" not in each["body"])
        user = (forge.author, forge.maintainer)[turn % 2]  # each has a limit for the hour
        repository.reply(user, change.number, standing["id"], "That cannot happen.")
        _keep_up(cluster, until=is_idle)
    _keep_up(cluster, until=is_quiet)
    meddler.stop()
    with ThreadPoolExecutor(1) as thread:
        caught_up = thread.submit(cluster.run, "run", "catch-up")
        _keep_up(cluster, until=lambda: caught_up.done() and is_quiet())
    return meddler


def _keep_up(cluster, *, until):
    """Gives up on a cluster that is stuck, so that the audit can say where."""
    progress, give_up_at, report_at = None, inf, time.monotonic() + REPORT_SECONDS
    while not until() and time.monotonic() < give_up_at:
        cluster.restart_the_dead()
        time.sleep(0.25)
        if (ended := cluster.sql("SELECT count(finished_at) FROM reviews_review")) != progress:
            progress, give_up_at = ended, time.monotonic() + GIVE_UP_SECONDS
        if time.monotonic() > report_at:
            report_at += REPORT_SECONDS
            print(f"{ended[0][0]} reviews ended, {cluster.sql(_UNFINISHED)[0][0]} jobs to go")


def _audit(cluster, changes):
    failed = cluster.sql("SELECT head_sha FROM reviews_review WHERE status = 'failed'")
    attempts, failed_heads = dict(cluster.sql(_ATTEMPTS)), {head for (head,) in failed}
    look = partial(look_at, cluster.forge, attempts=attempts, failed_heads=failed_heads)
    with ThreadPoolExecutor(4) as threads:
        found = [
            (harm, f"{change} {sorted(change.suffered)} at {seen.heads[-1][:7]}: {words}")
            for change, seen in zip(changes, threads.map(look, changes), strict=True)
            for harm, words in harms(seen)
        ]
    twice = cluster.sql(_SCHEDULED_TWICE) + cluster.sql(_STARTED_TWICE)
    found += [(Harm.TWICE, name) for (name,) in twice]
    found += [(Harm.LOST, f"stuck: {job}") for job in cluster.sql(_STUCK)]
    return found
