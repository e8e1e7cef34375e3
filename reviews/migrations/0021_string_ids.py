"""A forge's ids are strings."""

from hashlib import sha256
from typing import Any

from django.db import migrations, models


def _digest(comment_id: int | str) -> str:
    return sha256(repr(("thread", comment_id)).encode()).hexdigest()


def keep_threads_studied(apps: Any, schema_editor: object) -> None:
    """A thread that was read for rules is known by a digest of its id."""
    studied = apps.get_model("reviews", "StudiedText").objects
    threads = apps.get_model("reviews", "ReviewThread").objects.filter(
        repository__in=studied.values("repository")
    )
    for repository, number in threads.values_list("repository", "comment_id").iterator():
        known = studied.filter(repository=repository, digest=_digest(int(number)))
        known.update(digest=_digest(number))


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0020_escaped_bugs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="pullrequest",
            name="summary_comment_id",
            field=models.CharField(blank=True, max_length=100, null=True),
        ),
        migrations.AlterField(
            model_name="reviewthread",
            name="comment_id",
            field=models.CharField(
                help_text="The forge's id of its first comment.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="storedfinding",
            name="comment_id",
            field=models.CharField(blank=True, max_length=100, null=True),
        ),
        migrations.RunPython(keep_threads_studied, migrations.RunPython.noop),
    ]
