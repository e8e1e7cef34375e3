from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rules", "0002_proposals")]

    operations = [
        migrations.RemoveConstraint(model_name="rule", name="one_key_per_repository"),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source_path", "")),
                fields=("repository", "key"),
                name="one_key_per_repository",
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source_path", ""), _negated=True),
                fields=("repository", "key"),
                name="one_key_per_vault",
            ),
        ),
    ]
