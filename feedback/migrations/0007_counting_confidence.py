"""The triggers that keep `ConfidenceCount` true, as those of `0005_counting` keep `DailyCount`."""

from importlib import import_module

from django.db import migrations

counting = import_module("feedback.migrations.0005_counting")

SUMS = [f"sum(sign * (outcome = '{name}')::int)" for name in ("accepted", "rejected", "ignored")]


def by_confidence(rows: str) -> str:
    return f"""
        INSERT INTO feedback_confidencecount (repository_id, day, tenth, accepted, rejected, ignored)
        SELECT repository_id, (judged_at AT TIME ZONE 'UTC')::date,
            CASE WHEN confidence IS NULL THEN -1 ELSE least(floor(confidence * 10 + 1e-9), 9) END,
            {", ".join(SUMS)}
        FROM ({rows}) r GROUP BY 1, 2, 3 HAVING {" OR ".join(f"{each} <> 0" for each in SUMS)};"""


def trigger(table: str, event: str, tables: str, statement: str) -> migrations.RunSQL:
    name = f"count_confidence_{table}_{event.lower()}"
    return migrations.RunSQL(
        [
            f"""CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN EXECUTE $sql${statement}$sql$; RETURN NULL; END $$;
            CREATE TRIGGER {name} AFTER {event} ON {table} REFERENCING {tables}
            FOR EACH STATEMENT EXECUTE FUNCTION {name}();"""
        ],
        f"DROP FUNCTION {name} CASCADE",
    )


FORGET = "DELETE FROM feedback_confidencecount WHERE repository_id IN (SELECT id FROM removed)"
SO_FAR = by_confidence("SELECT 1 AS sign, * FROM feedback_judgement")


class Migration(migrations.Migration):
    dependencies = [("feedback", "0006_confidence_counts")]

    operations = [
        *(
            trigger("feedback_judgement", event, tables, by_confidence(rows))
            for event, (tables, rows) in counting.EVENTS.items()
        ),
        trigger("agnus_repository", "DELETE", "OLD TABLE AS removed", FORGET),
        migrations.RunSQL([SO_FAR], "DELETE FROM feedback_confidencecount"),
    ]
