"""Daily counts, and the triggers that keep them true however their sources change.

Those are declared on proxies, so that their migrations are this app's.
"""

from collections.abc import Mapping

import pgtrigger
from django.db import models

from agnus.models import Repository, Spending
from feedback.models.escape import EscapedBug
from feedback.models.judgement import Judgement, Outcome
from reviews.models import Override, Review, StoredFinding

_ADDED, _REMOVED = "SELECT 1 AS sign, * FROM added", "SELECT -1 AS sign, * FROM removed"
_TOOK = "extract(epoch FROM r.finished_at - r.created_at)::float"
_OUTCOMES = {name: f"(r.outcome = '{name}')::int" for name in Outcome.values}
_ESCAPES = {kind: f"(r.kind = '{kind}')::int" for kind in EscapedBug.Kind.values}
# 1e-9 keeps a confidence on the edge of a tenth from being rounded into the one below.
_TENTH = "CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END"


class DailyCount(models.Model):
    """A part of one repository's counts for one day, in UTC. Only sums of these rows mean anything.

    Triggers on what is counted add a row for each change, in its transaction. They never update
    one, so writers neither wait for each other nor deadlock.
    """

    UNDER = ("under_30s", "under_60s", "under_120s", "under_300s")
    MEASURES = (
        *("reviews", "incomplete", "cost", "timed", "seconds", *UNDER),
        *("comments", "signalled", "accepted", "rejected", "ignored"),
        *("caught", "missed", "held_back", "overruled"),
        *("dismissed", "overrides", "spend", "unpriced"),
    )

    # Erasing a repository's findings adds rows here, so a trigger deletes these, last of all.
    repository = models.ForeignKey(
        Repository, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    day = models.DateField(db_index=True)

    # By the day that the review was asked for. Dry runs are left out.
    reviews = models.IntegerField(db_default=0)  # done
    incomplete = models.IntegerField(db_default=0)
    cost = models.FloatField(db_default=0)
    timed = models.IntegerField(db_default=0)  # done, with a time of finishing
    seconds = models.FloatField(db_default=0)
    under_30s = models.IntegerField(db_default=0)
    under_60s = models.IntegerField(db_default=0)
    under_120s = models.IntegerField(db_default=0)
    under_300s = models.IntegerField(db_default=0)
    # By the day of the finding.
    comments = models.IntegerField(db_default=0)
    signalled = models.IntegerField(db_default=0)
    # By the day of the deciding signal.
    accepted = models.IntegerField(db_default=0)
    rejected = models.IntegerField(db_default=0)
    ignored = models.IntegerField(db_default=0)
    # By the day of the merge that held the fix.
    caught = models.IntegerField(db_default=0)
    missed = models.IntegerField(db_default=0)
    held_back = models.IntegerField(db_default=0)
    overruled = models.IntegerField(db_default=0)
    dismissed = models.IntegerField(db_default=0)  # blockers, by the day of the finding
    overrides = models.IntegerField(db_default=0)
    # Of every request to a model, whatever it was for.
    spend = models.FloatField(db_default=0)
    unpriced = models.IntegerField(db_default=0)

    class Meta:
        indexes = [models.Index(fields=["repository", "day"], name="counts_by_repository")]

    def __str__(self) -> str:
        return f"{self.repository_id} on {self.day}"


class ConfidenceCount(models.Model):
    """A part of one day's judgements in one band of confidence, kept as `DailyCount` is."""

    MEASURES = ("accepted", "rejected", "ignored")
    UNSCORED = -1

    repository = models.ForeignKey(
        Repository, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    day = models.DateField()
    tenth = models.SmallIntegerField(help_text="From 0 to 9, or UNSCORED.")

    accepted = models.IntegerField()
    rejected = models.IntegerField()
    ignored = models.IntegerField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["repository", "day"], name="confidence_by_repository")]

    def __str__(self) -> str:
        return f"{self.repository_id} on {self.day}, tenth {self.tenth}"


def _count(
    time: str,
    clauses: str,
    measures: Mapping[str, str],
    *,
    by_tenth: bool = False,
    repository: str = "r.repository_id",
) -> str:
    """What each of the changed rows, `r`, adds to the day of `time`."""
    keys = {"repository_id": repository, "day": f"({time} AT TIME ZONE 'UTC')::date"}
    keys |= {"tenth": _TENTH} if by_tenth else {}
    sums = [f"coalesce(sum(r.sign * {each}), 0)" for each in measures.values()]
    return (
        f"INSERT INTO {'feedback_confidencecount' if by_tenth else 'feedback_dailycount'} "
        f"({', '.join([*keys, *measures])}) SELECT {', '.join([*keys.values(), *sums])} "
        f"FROM ({{rows}}) r {clauses} GROUP BY {', '.join(keys.values())} "
        f"HAVING {' OR '.join(f'{each} <> 0' for each in sums)}"
    )


def _after(
    operation: pgtrigger.Operation, changed: pgtrigger.Referencing, *statements: str
) -> pgtrigger.Trigger:
    # EXECUTE plans each time: a plan kept from a statement on one row would crawl on a million.
    body = "".join(f"EXECUTE $sql${each}$sql$;\n" for each in statements)
    return pgtrigger.Trigger(
        name=f"count_{str(operation).lower()}",
        level=pgtrigger.Statement,
        when=pgtrigger.After,
        operation=operation,
        referencing=changed,
        func=f"{body}RETURN NULL;",
    )


def _counting(*counts: str) -> list[pgtrigger.Trigger]:
    both = pgtrigger.Referencing(old="removed", new="added")
    return [
        _after(operation, changed, *(each.format(rows=rows) for each in counts))
        for operation, changed, rows in (
            (pgtrigger.Insert, pgtrigger.Referencing(new="added"), _ADDED),
            (pgtrigger.Delete, pgtrigger.Referencing(old="removed"), _REMOVED),
            (pgtrigger.Update, both, f"{_ADDED} UNION ALL {_REMOVED}"),
        )
    ]


class CountedReview(Review):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(
            _count(
                "r.created_at",
                "WHERE NOT r.dry_run",
                {
                    "reviews": "(r.status = 'done')::int",
                    "incomplete": "(r.verdict = 'incomplete')::int",
                    "cost": "r.cost",
                },
            ),
            _count(
                "r.created_at",
                "WHERE NOT r.dry_run AND r.status = 'done' AND r.finished_at IS NOT NULL",
                {"timed": "1", "seconds": _TOOK}
                | {f"under_{limit}s": f"({_TOOK} < {limit})::int" for limit in (30, 60, 120, 300)},
            ),
        )


class CountedFinding(StoredFinding):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(
            _count(
                "r.created_at",
                "LEFT JOIN feedback_judgement j ON j.finding_id = r.id WHERE r.shown",
                {"comments": "1", "signalled": "(j.finding_id IS NOT NULL)::int"},
            ),
            _count("r.caught_at", "WHERE r.caught_at IS NOT NULL", {"caught": "1"}),
            _count(
                "r.created_at",
                "WHERE r.shown AND r.dismissed_by <> '' AND r.severity IN ('critical', 'error')",
                {"dismissed": "1"},
            ),
        )


class CountedJudgement(Judgement):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(
            _count("r.judged_at", "", _OUTCOMES),
            _count("r.judged_at", "", _OUTCOMES, by_tenth=True),
            _count(
                "f.created_at",
                "JOIN reviews_storedfinding f ON f.id = r.finding_id WHERE f.shown",
                {"signalled": "1"},
            ),
        )


class CountedEscape(EscapedBug):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(_count("r.created_at", "", _ESCAPES))


class CountedOverride(Override):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(
            _count(
                "r.created_at",
                "JOIN reviews_pullrequest p ON p.id = r.pull_id",
                {"overrides": "1"},
                repository="p.repository_id",
            )
        )


class CountedSpending(Spending):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = _counting(
            _count(
                "r.created_at",
                "WHERE r.expires_at IS NULL AND r.repository_id IS NOT NULL",
                {
                    "spend": "r.cost",
                    "unpriced": "(r.cost = 0 AND r.tokens > 0 AND NOT r.is_priced)::int",
                },
            )
        )


class CountedRepository(Repository):
    class Meta:
        proxy = True
        default_permissions = ()
        triggers = [
            _after(
                pgtrigger.Delete,
                pgtrigger.Referencing(old="removed"),
                *(
                    f"DELETE FROM {table} WHERE repository_id IN (SELECT id FROM removed)"
                    for table in ("feedback_dailycount", "feedback_confidencecount")
                ),
            )
        ]
