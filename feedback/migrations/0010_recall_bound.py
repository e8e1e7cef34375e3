"""Stored calibrations get no bound, so they hold nothing back until new labels give them one."""

from django.apps.registry import Apps
from django.db import migrations, models


def forget_suppressed_blockers(apps: Apps, schema_editor: object) -> None:
    """No blocker is suppressed, so admin must not list one."""
    apps.get_model("feedback.Suppression").objects.filter(
        kind="signature", lifted_at=None, causes__finding__severity__in=["critical", "error"]
    ).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("feedback", "0009_masking"),
    ]

    operations = [
        migrations.AddField(
            model_name="calibration",
            name="recall_bound",
            field=models.FloatField(
                blank=True, help_text="Recall is at least this, with 95% confidence.", null=True
            ),
        ),
        migrations.RunPython(forget_suppressed_blockers, migrations.RunPython.noop),
    ]
