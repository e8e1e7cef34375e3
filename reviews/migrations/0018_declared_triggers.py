"""Replaces the triggers of `0012_observing` with those that the models declare.

It is one transaction, and a drop locks its table until the end: no write meets both, or neither.
"""

from importlib import import_module

import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations

WRITTEN_BY_HAND = import_module("reviews.migrations.0012_observing").Migration.operations


class Migration(migrations.Migration):
    dependencies = [
        ("agnus", "0011_declared_triggers"),
        ("reviews", "0017_links_opened"),
    ]

    operations = [
        *(migrations.RunSQL(each.reverse_sql, each.sql) for each in WRITTEN_BY_HAND),
        migrations.CreateModel(
            name="ObservedModelCall",
            fields=[],
            options={
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("agnus.modelcall",),
        ),
        migrations.CreateModel(
            name="ObservedReview",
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
            model_name="observedmodelcall",
            trigger=pgtrigger.compiler.Trigger(
                name="observe",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="\n    INSERT INTO reviews_observation (metric, labels, at_most, count, total)\n    SELECT metric, ARRAY[NEW.endpoint, NEW.model], NULL, 1, amount FROM (VALUES\n        ('calls', 1),\n        ('errors', (NEW.completion = '')::int),\n        ('input_tokens', NEW.input_tokens),\n        ('output_tokens', NEW.output_tokens),\n        ('cost', NEW.cost::numeric)\n    ) amounts (metric, amount);\n    RETURN NULL;",
                    hash="b766b57a0788bf6ac04e3fde896c6e4dda73da61",
                    ignore_func_name="_pgtrigger_should_ignore",
                    operation='UPDATE OF "cost"',
                    pgid="pgtrigger_observe_6cc4d",
                    table="agnus_modelcall",
                    when="AFTER",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="observedreview",
            trigger=pgtrigger.compiler.Trigger(
                name="observe",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    condition="WHEN (OLD.status IN ('queued', 'running') AND NEW.status NOT IN ('queued', 'running'))",
                    func="\n    INSERT INTO reviews_observation (metric, labels, at_most, count, total)\n    SELECT 'reviews', ARRAY[NEW.status, coalesce(nullif(NEW.verdict, ''), 'none')], NULL, 1, 1\n    UNION ALL\n    -- Two machines' clocks may differ by more than a review takes.\n    SELECT metric, ARRAY[label], greatest(seconds, 0), 1, greatest(seconds, 0) FROM (\n        SELECT 'review_seconds',\n            CASE WHEN NEW.pull_id IS NULL THEN 'diff' ELSE 'pull_request' END,\n            extract(epoch FROM NEW.finished_at - NEW.created_at)\n        UNION ALL\n        SELECT 'stage_seconds', key, value::numeric\n        FROM jsonb_each_text(NEW.stored_result #> '{receipt,seconds}')\n    ) times (metric, label, seconds) WHERE NEW.status = 'done';\n    RETURN NULL;",
                    hash="6a4599d1c097233d77a74c876256fc46d22622cc",
                    ignore_func_name="_pgtrigger_should_ignore",
                    operation='UPDATE OF "status"',
                    pgid="pgtrigger_observe_62132",
                    table="reviews_review",
                    when="AFTER",
                ),
            ),
        ),
    ]
