"""Which function runs each job, and what it is given."""

from functools import partial

from agnus.jobs import JobKind, register
from feedback.calibration.job import RECALIBRATE_JOB, recalibrate
from feedback.calibration.routing_weights import routing_weights
from feedback.corrections.intake import note_agent_fixes
from feedback.dashboard.counts import COMPACT_JOB, compact_counts
from feedback.discovery.job import DISCOVERY_JOB, discover_rules
from feedback.experience import TeamExperience
from feedback.memory.vectors import EMBED_JOB, embed_judgements
from feedback.models import Signal
from feedback.proposals.analysis import ANALYSIS_JOB, analyse_corrections
from feedback.proposals.backtests.job import BACKTEST_JOB, backtest_waiting
from feedback.proposals.digest import DIGEST_JOB, send_digest
from feedback.signals.links import link_for
from feedback.signals.merges import settle_merge
from feedback.signals.reactions import POLL_JOB, poll_reactions
from feedback.signals.replies import vote_by_reply
from reviews.context.graph.index import INDEX_JOB, index_graph
from reviews.context.history.imports import (
    IMPORT_JOB,
    QUEUE_IMPORTS_JOB,
    import_threads,
    queue_imports,
)
from reviews.jobs.agent_pulls import HANDOVER_JOB, hand_over
from reviews.jobs.catch_up import CATCH_UP_JOB, catch_up
from reviews.jobs.commands import COMMAND_JOB, Handler, review_again, run_command
from reviews.jobs.follow_up import FOLLOW_UP_JOB, follow_up
from reviews.jobs.override import override
from reviews.jobs.republish import republish
from reviews.jobs.review import fail_review, run_review
from reviews.learning import FIXED_JOB, MERGED_JOB, Learning
from reviews.publish.status import CLEAR_STATUS_JOB, clear_status
from reviews.requests import REPUBLISH_JOB, REVIEW_JOB
from workers.diagnosis import PING_JOB
from workers.retention import PURGE_JOB, purge

LEARNING = Learning(links=link_for, experience=TeamExperience, routing_weights=routing_weights)
COMMANDS: dict[str, Handler] = {
    "review": review_again,
    "override": override,
    "accept": partial(vote_by_reply, Signal.Value.ACCEPTED),
    "dismiss": partial(vote_by_reply, Signal.Value.REJECTED),
}


def register_jobs() -> None:
    register(
        JobKind(name=REVIEW_JOB, run=partial(run_review, LEARNING), on_failure=fail_review),
        JobKind(name=CLEAR_STATUS_JOB, run=clear_status),
        JobKind(name=CATCH_UP_JOB, run=catch_up),
        JobKind(name=FOLLOW_UP_JOB, run=follow_up),
        JobKind(name=REPUBLISH_JOB, run=partial(republish, LEARNING.links)),
        JobKind(name=COMMAND_JOB, run=partial(run_command, COMMANDS)),
        JobKind(name=MERGED_JOB, run=settle_merge),
        JobKind(name=HANDOVER_JOB, run=hand_over),
        JobKind(name=FIXED_JOB, run=note_agent_fixes),
        JobKind(name=POLL_JOB, run=poll_reactions),
        JobKind(name=EMBED_JOB, run=embed_judgements),
        JobKind(name=ANALYSIS_JOB, run=analyse_corrections, time_limit=1800),
        JobKind(name=BACKTEST_JOB, run=backtest_waiting, time_limit=1800),
        JobKind(name=INDEX_JOB, run=index_graph),
        JobKind(name=PURGE_JOB, run=purge, time_limit=3600),
        JobKind(name=DISCOVERY_JOB, run=discover_rules, time_limit=1800),
        JobKind(name=QUEUE_IMPORTS_JOB, run=queue_imports),
        JobKind(name=IMPORT_JOB, run=import_threads),
        JobKind(name=RECALIBRATE_JOB, run=recalibrate, time_limit=3600),
        JobKind(name=DIGEST_JOB, run=send_digest),
        JobKind(name=COMPACT_JOB, run=compact_counts),
        JobKind(name=PING_JOB, run=lambda lease: None),
    )
