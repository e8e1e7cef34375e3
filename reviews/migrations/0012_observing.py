"""The triggers that add an `Observation` when a review or a model call ends."""

from django.db import migrations

ADD = "INSERT INTO reviews_observation (metric, labels, at_most, count, total)"

REVIEWS = f"""
    CREATE FUNCTION observe_review() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        {ADD}
        SELECT 'reviews', ARRAY[NEW.status, coalesce(nullif(NEW.verdict, ''), 'none')], NULL, 1, 1
        UNION ALL
        -- Two machines' clocks may differ by more than a review takes.
        SELECT metric, ARRAY[label], greatest(seconds, 0), 1, greatest(seconds, 0) FROM (
            SELECT 'review_seconds',
                CASE WHEN NEW.pull_id IS NULL THEN 'diff' ELSE 'pull_request' END,
                extract(epoch FROM NEW.finished_at - NEW.created_at)
            UNION ALL
            SELECT 'stage_seconds', key, value::numeric
            FROM jsonb_each_text(NEW.stored_result #> '{{receipt,seconds}}')
        ) times (metric, label, seconds) WHERE NEW.status = 'done';
        RETURN NULL;
    END $$;
    CREATE TRIGGER observe_review AFTER UPDATE OF status ON reviews_review FOR EACH ROW
    WHEN (OLD.status IN ('queued', 'running') AND NEW.status NOT IN ('queued', 'running'))
    EXECUTE FUNCTION observe_review();
"""

# The ledger writes a call's cost once, when it ends. Retention and erasure write only its texts.
MODEL_CALLS = f"""
    CREATE FUNCTION observe_model_call() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        {ADD}
        SELECT metric, ARRAY[NEW.endpoint, NEW.model], NULL, 1, amount FROM (VALUES
            ('calls', 1),
            ('errors', (NEW.completion = '')::int),
            ('input_tokens', NEW.input_tokens),
            ('output_tokens', NEW.output_tokens),
            ('cost', NEW.cost::numeric)
        ) amounts (metric, amount);
        RETURN NULL;
    END $$;
    CREATE TRIGGER observe_model_call AFTER UPDATE OF cost ON agnus_modelcall FOR EACH ROW
    EXECUTE FUNCTION observe_model_call();
"""


class Migration(migrations.Migration):
    dependencies = [("agnus", "0002_spending_and_model_calls"), ("reviews", "0011_monitoring")]

    operations = [
        migrations.RunSQL([REVIEWS], "DROP FUNCTION observe_review CASCADE"),
        migrations.RunSQL([MODEL_CALLS], "DROP FUNCTION observe_model_call CASCADE"),
    ]
