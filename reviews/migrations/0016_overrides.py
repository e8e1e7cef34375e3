"""Overrides, and what is needed to follow up on open pull requests."""

import django.db.models.deletion
from django.db import migrations, models

# Each open pull request is in line with its mode, and has a status if it has a summary.
_AS_THEY_STAND = """
UPDATE reviews_pullrequest AS pull
SET mode = COALESCE(NULLIF(repository.mode, ''), organisation.mode),
    status_sha = COALESCE((
        SELECT head_sha FROM reviews_review
        WHERE pull_id = pull.id
            AND (status_pending OR id = pull.latest_review_id AND pull.summary_attempted)
        ORDER BY created_at DESC LIMIT 1
    ), '')
FROM agnus_repository AS repository
JOIN agnus_organisation AS organisation ON organisation.id = repository.organisation_id
WHERE repository.id = pull.repository_id AND pull.open
"""


class Migration(migrations.Migration):
    dependencies = [
        ("agnus", "0008_investigations"),
        ("reviews", "0015_investigations"),
    ]

    operations = [
        migrations.CreateModel(
            name="Override",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("head_sha", models.CharField(db_index=True, max_length=64)),
                ("author", models.CharField(max_length=255)),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField(
            model_name="pullrequest",
            name="mode",
            field=models.CharField(blank=True, db_default="", default="", max_length=16),
        ),
        migrations.AddField(
            model_name="pullrequest",
            name="status_sha",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="review",
            name="finishes",
            field=models.UUIDField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="model_waits",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="review",
            name="request_digest",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="review",
            name="request_key",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="review",
            name="retry_at",
            field=models.DateTimeField(
                blank=True, help_text="When it is taken up again.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                condition=models.Q(("retry_at__isnull", False)),
                fields=["retry_at"],
                name="reviews_to_retry",
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(("request_key", ""), _negated=True),
                fields=("repository", "request_key"),
                name="one_review_per_request_key",
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="pull",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="overrides",
                to="reviews.pullrequest",
            ),
        ),
        migrations.AddConstraint(
            model_name="override",
            constraint=models.UniqueConstraint(
                fields=("pull", "head_sha"), name="one_override_per_head"
            ),
        ),
        migrations.RunSQL(_AS_THEY_STAND, migrations.RunSQL.noop),
    ]
