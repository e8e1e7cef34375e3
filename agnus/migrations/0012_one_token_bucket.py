"""One table for every rate limit, which takes over what is spent. Jobs lose their lane."""

import django.db.models.functions.datetime
from django.db import migrations, models

CARRY_OVER = """
    INSERT INTO agnus_spenttoken (owner, bucket, back_at)
    SELECT account, whose || kind || ' in ' || seconds || ' s', back_at
    FROM agnus_forgecall, unnest('{"", "background "}'::text[]) AS whose,
        unnest('{calls, writes}'::text[]) AS kind, unnest('{10, 60, 3600, 86400}'::int[]) AS seconds,
        LATERAL (SELECT made_at + make_interval(secs => seconds + 1) AS back_at) AS token
    WHERE back_at > now() AND (write OR kind = 'calls') AND (background OR whose = '')
    UNION ALL
    SELECT account, 'pause', until FROM agnus_forgepause
    UNION ALL
    SELECT name, '', generate_series(
        full_at, now(), CASE WHEN starts_with(name, 'login account ') THEN interval '-18 s' ELSE '-45 s' END
    )
    FROM agnus_allowance WHERE starts_with(name, 'login ')
"""


class Migration(migrations.Migration):
    dependencies = [("agnus", "0011_declared_triggers")]

    operations = [
        migrations.CreateModel(
            name="SpentToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("owner", models.TextField()),
                ("bucket", models.TextField()),
                ("back_at", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["owner", "bucket", "back_at"], name="tokens_by_bucket")
                ]
            },
        ),
        migrations.RunSQL([CARRY_OVER], migrations.RunSQL.noop),
        migrations.DeleteModel(name="Allowance"),
        migrations.DeleteModel(name="ForgeCall"),
        migrations.DeleteModel(name="ForgePause"),
        # Its rows belong to running processes, which write them again.
        migrations.DeleteModel(name="EndpointSlot"),
        migrations.CreateModel(
            name="EndpointSlot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ticket", models.UUIDField(unique=True)),
                ("endpoint", models.TextField()),
                ("process", models.UUIDField()),
                ("lane", models.TextField(help_text="Lanes take turns.")),
                (
                    "since",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        help_text="It came, or its lane was served.",
                    ),
                ),
                ("held", models.BooleanField()),
                (
                    "expires_at",
                    models.DateTimeField(help_text="Put off for as long as its process lives."),
                ),
            ],
        ),
        migrations.RemoveField(model_name="job", name="lane"),
    ]
