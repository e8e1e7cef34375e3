"""Replaces the triggers that count with those that the models declare.

It is one transaction, and a drop locks its table until the end: no write meets both, or neither.
"""

from importlib import import_module

import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations

# The last operation of each counted the rows that were there before it.
WRITTEN_BY_HAND = [
    each
    for name in ("0005_counting", "0007_counting_confidence")
    for each in import_module(f"feedback.migrations.{name}").Migration.operations[:-1]
]


class Migration(migrations.Migration):
    dependencies = [
        ("agnus", "0011_declared_triggers"),
        ("feedback", "0014_jobs_of_repositories"),
        ("reviews", "0018_declared_triggers"),
    ]

    operations = [
        *(migrations.RunSQL(each.reverse_sql, each.sql) for each in WRITTEN_BY_HAND),
        migrations.CreateModel(
            name="CountedFinding",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("reviews.storedfinding",),
        ),
        migrations.CreateModel(
            name="CountedJudgement",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("feedback.judgement",),
        ),
        migrations.CreateModel(
            name="CountedRepository",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("agnus.repository",),
        ),
        migrations.CreateModel(
            name="CountedReview",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("reviews.review",),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedfinding",
            trigger=pgtrigger.compiler.Trigger(
                name="count_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, comments, signalled) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) FROM (SELECT 1 AS sign, * FROM added) r LEFT JOIN feedback_judgement j ON j.finding_id = r.id WHERE r.shown GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="5ba3e0180f1d4c20e42f57cab541eb168f433418",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_count_insert_14272",
                    referencing="REFERENCING NEW TABLE AS added ",
                    table="reviews_storedfinding",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedfinding",
            trigger=pgtrigger.compiler.Trigger(
                name="count_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, comments, signalled) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) FROM (SELECT -1 AS sign, * FROM removed) r LEFT JOIN feedback_judgement j ON j.finding_id = r.id WHERE r.shown GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="68d9c21643f1aa8f4a9412eaa26a0c70ddc8608d",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_count_delete_ffaac",
                    referencing="REFERENCING OLD TABLE AS removed ",
                    table="reviews_storedfinding",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedfinding",
            trigger=pgtrigger.compiler.Trigger(
                name="count_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, comments, signalled) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r LEFT JOIN feedback_judgement j ON j.finding_id = r.id WHERE r.shown GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * (j.finding_id IS NOT NULL)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="ad897fbb8472974b407ead153d5d4b5cabc568c5",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_count_update_b1ae4",
                    referencing="REFERENCING OLD TABLE AS removed  NEW TABLE AS added ",
                    table="reviews_storedfinding",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedjudgement",
            trigger=pgtrigger.compiler.Trigger(
                name="count_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT 1 AS sign, * FROM added) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_confidencecount (repository_id, day, tenth, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT 1 AS sign, * FROM added) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, signalled) SELECT r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0) FROM (SELECT 1 AS sign, * FROM added) r JOIN reviews_storedfinding f ON f.id = r.finding_id WHERE f.shown GROUP BY r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="467cba0379d499dc2f1324e8f74603ee270d3337",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_count_insert_2b0bf",
                    referencing="REFERENCING NEW TABLE AS added ",
                    table="feedback_judgement",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedjudgement",
            trigger=pgtrigger.compiler.Trigger(
                name="count_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT -1 AS sign, * FROM removed) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_confidencecount (repository_id, day, tenth, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT -1 AS sign, * FROM removed) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, signalled) SELECT r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0) FROM (SELECT -1 AS sign, * FROM removed) r JOIN reviews_storedfinding f ON f.id = r.finding_id WHERE f.shown GROUP BY r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="cdec9b98d9b661df5330a6e92bc3308f308469d1",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_count_delete_510c6",
                    referencing="REFERENCING OLD TABLE AS removed ",
                    table="feedback_judgement",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedjudgement",
            trigger=pgtrigger.compiler.Trigger(
                name="count_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_confidencecount (repository_id, day, tenth, accepted, rejected, ignored) SELECT r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END, coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0), coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0), coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r  GROUP BY r.repository_id, (r.judged_at AT TIME ZONE 'UTC')::date, CASE WHEN r.confidence IS NULL THEN -1 ELSE least(floor(r.confidence * 10 + 1e-9), 9) END HAVING coalesce(sum(r.sign * (r.outcome = 'accepted')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'rejected')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.outcome = 'ignored')::int), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, signalled) SELECT r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r JOIN reviews_storedfinding f ON f.id = r.finding_id WHERE f.shown GROUP BY r.repository_id, (f.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="94347206d4434672d799160513d3450262e8aab0",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_count_update_31469",
                    referencing="REFERENCING OLD TABLE AS removed  NEW TABLE AS added ",
                    table="feedback_judgement",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedrepository",
            trigger=pgtrigger.compiler.Trigger(
                name="count_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$DELETE FROM feedback_dailycount WHERE repository_id IN (SELECT id FROM removed)$sql$;\nEXECUTE $sql$DELETE FROM feedback_confidencecount WHERE repository_id IN (SELECT id FROM removed)$sql$;\nRETURN NULL;",
                    hash="71781bd0ddfd5dd7d2af475c657ee484e1b96c90",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_count_delete_47945",
                    referencing="REFERENCING OLD TABLE AS removed ",
                    table="agnus_repository",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedreview",
            trigger=pgtrigger.compiler.Trigger(
                name="count_insert",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, reviews, incomplete, cost) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.status = 'done')::int), 0), coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0), coalesce(sum(r.sign * r.cost), 0) FROM (SELECT 1 AS sign, * FROM added) r WHERE NOT r.dry_run GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.status = 'done')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0) <> 0 OR coalesce(sum(r.sign * r.cost), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, timed, seconds, under_30s, under_60s, under_120s, under_300s) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) FROM (SELECT 1 AS sign, * FROM added) r WHERE NOT r.dry_run AND r.status = 'done' AND r.finished_at IS NOT NULL GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="08f6087679fc9ee03868b019e0ffcbe337481562",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="INSERT",
                    pgid="pgtrigger_count_insert_c3a6f",
                    referencing="REFERENCING NEW TABLE AS added ",
                    table="reviews_review",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedreview",
            trigger=pgtrigger.compiler.Trigger(
                name="count_delete",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, reviews, incomplete, cost) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.status = 'done')::int), 0), coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0), coalesce(sum(r.sign * r.cost), 0) FROM (SELECT -1 AS sign, * FROM removed) r WHERE NOT r.dry_run GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.status = 'done')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0) <> 0 OR coalesce(sum(r.sign * r.cost), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, timed, seconds, under_30s, under_60s, under_120s, under_300s) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) FROM (SELECT -1 AS sign, * FROM removed) r WHERE NOT r.dry_run AND r.status = 'done' AND r.finished_at IS NOT NULL GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="40d10aea2c419ccf25421e0fc47b69058e4b36a6",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="DELETE",
                    pgid="pgtrigger_count_delete_089ac",
                    referencing="REFERENCING OLD TABLE AS removed ",
                    table="reviews_review",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="countedreview",
            trigger=pgtrigger.compiler.Trigger(
                name="count_update",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="EXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, reviews, incomplete, cost) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * (r.status = 'done')::int), 0), coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0), coalesce(sum(r.sign * r.cost), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r WHERE NOT r.dry_run GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * (r.status = 'done')::int), 0) <> 0 OR coalesce(sum(r.sign * (r.verdict = 'incomplete')::int), 0) <> 0 OR coalesce(sum(r.sign * r.cost), 0) <> 0$sql$;\nEXECUTE $sql$INSERT INTO feedback_dailycount (repository_id, day, timed, seconds, under_30s, under_60s, under_120s, under_300s) SELECT r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date, coalesce(sum(r.sign * 1), 0), coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0), coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) FROM (SELECT 1 AS sign, * FROM added UNION ALL SELECT -1 AS sign, * FROM removed) r WHERE NOT r.dry_run AND r.status = 'done' AND r.finished_at IS NOT NULL GROUP BY r.repository_id, (r.created_at AT TIME ZONE 'UTC')::date HAVING coalesce(sum(r.sign * 1), 0) <> 0 OR coalesce(sum(r.sign * extract(epoch FROM r.finished_at - r.created_at)::float), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 30)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 60)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 120)::int), 0) <> 0 OR coalesce(sum(r.sign * (extract(epoch FROM r.finished_at - r.created_at)::float < 300)::int), 0) <> 0$sql$;\nRETURN NULL;",
                    hash="608510371c376535d82e47c5aad662cf617015d3",
                    ignore_func_name="_pgtrigger_should_ignore",
                    level="STATEMENT",
                    operation="UPDATE",
                    pgid="pgtrigger_count_update_9886f",
                    referencing="REFERENCING OLD TABLE AS removed  NEW TABLE AS added ",
                    table="reviews_review",
                    when="AFTER",
                ),
            ),
        ),
    ]
