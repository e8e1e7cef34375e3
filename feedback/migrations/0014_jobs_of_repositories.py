"""Gives each stored job the repository that its arguments lead to."""

from django.db import migrations

FOUND_BY = {
    "repository_id": ("agnus_repository", "id"),
    "review_id": ("reviews_review", "repository_id"),
    "pull_id": ("reviews_pullrequest", "repository_id"),
    "finding_id": ("reviews_storedfinding", "repository_id"),
}


class Migration(migrations.Migration):
    dependencies = [
        ("agnus", "0010_jobs_of_repositories"),
        ("feedback", "0013_uncounted_dry_runs"),
    ]

    operations = [
        migrations.RunSQL(
            f"""UPDATE agnus_job SET repository_id = named.{column} FROM {table} named
            WHERE named.id::text = arguments ->> '{argument}'""",
            migrations.RunSQL.noop,
        )
        for argument, (table, column) in FOUND_BY.items()
    ]
