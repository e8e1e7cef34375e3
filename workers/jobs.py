"""Every kind of job: its function, queue, period and time limit."""

from datetime import timedelta

from agnus.jobs.kinds import JobKind, Queue

REVIEWS, EMBEDDINGS = Queue.REVIEWS, Queue.EMBEDDINGS
MINUTE, HOUR, DAY, WEEK = (timedelta(minutes=n) for n in (1, 60, 24 * 60, 7 * 24 * 60))

JOBS = [
    JobKind(
        "review",
        "workers.wiring.review",
        REVIEWS,
        on_failure="reviews.jobs.review.fail_review",
        takes_turns=True,
    ),
    JobKind("republish", "workers.wiring.republish", REVIEWS),
    JobKind("command", "workers.wiring.command", REVIEWS),
    JobKind("clear-status", "reviews.publish.status.clear_status", REVIEWS),
    JobKind("merge-group", "reviews.jobs.merge_queue.answer_merge_group", REVIEWS),
    JobKind("hand-over", "reviews.jobs.agent_pulls.hand_over", REVIEWS),
    JobKind("follow-up", "reviews.jobs.follow_up.follow_up", REVIEWS, every=MINUTE / 2),
    JobKind("ping", "agnus.jobs.run.ping", REVIEWS),
    JobKind("index-graph", "reviews.context.graph.index.index_graph", EMBEDDINGS),
    JobKind("embed", "feedback.memory.vectors.embed_judgements", EMBEDDINGS, every=5 * MINUTE),
    JobKind("catch-up", "reviews.jobs.catch_up.catch_up", every=5 * MINUTE),
    JobKind("import-threads", "reviews.context.history.imports.import_threads"),
    JobKind(
        "queue-thread-imports", "reviews.context.history.imports.queue_imports", every=5 * MINUTE
    ),
    JobKind("poll-reactions", "feedback.signals.reactions.poll_reactions", every=2 * MINUTE),
    JobKind("settle-merge", "feedback.signals.merges.settle_merge"),
    JobKind("trace-fix", "feedback.escapes.job.trace_fix"),
    JobKind("note-agent-fixes", "feedback.corrections.intake.note_agent_fixes"),
    JobKind(
        "analyse-corrections",
        "feedback.proposals.analysis.analyse_corrections",
        every=HOUR,
        time_limit=1800,
    ),
    JobKind("backtest", "feedback.proposals.backtests.job.backtest_waiting", time_limit=1800),
    JobKind("discover-rules", "feedback.discovery.job.discover_rules", every=WEEK, time_limit=1800),
    JobKind("recalibrate", "feedback.calibration.job.recalibrate", every=WEEK, time_limit=3600),
    JobKind("send-digest", "feedback.proposals.digest.send_digest", every=WEEK),
    JobKind("compact-counts", "feedback.dashboard.counts.compact_counts", every=HOUR),
    JobKind("purge", "workers.retention.purge", every=DAY, time_limit=3600),
]
