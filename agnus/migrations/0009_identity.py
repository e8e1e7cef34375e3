import django.db.models.deletion
from django.db import migrations, models
from django.db.models.functions import Lower


class Migration(migrations.Migration):
    dependencies = [("agnus", "0008_investigations")]

    operations = [
        migrations.AddField(
            model_name="repository",
            name="base_url",
            field=models.CharField(blank=True, db_default="", default="", max_length=500),
        ),
        migrations.AddField(
            model_name="repository",
            name="former_connection",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="agnus.connection",
            ),
        ),
        migrations.AddIndex(
            model_name="connection",
            index=models.Index(Lower("target"), name="connections_by_target"),
        ),
        migrations.AddIndex(
            model_name="connection",
            index=models.Index(
                condition=models.Q(("app_id", ""), _negated=True),
                fields=["app_id", "id"],
                name="connections_by_app",
            ),
        ),
        migrations.RunSQL(
            "UPDATE agnus_repository SET base_url = connection.base_url"
            " FROM agnus_connection connection WHERE connection.id = connection_id",
            migrations.RunSQL.noop,
        ),
    ]
