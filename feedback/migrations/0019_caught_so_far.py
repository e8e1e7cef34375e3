from django.db import migrations

# Only its signal shows that an earlier finding's pull request was merged.
SO_FAR = """
UPDATE reviews_storedfinding f SET caught_at = s.given_at FROM feedback_signal s
WHERE s.finding_id = f.id AND s.source = 'merge' AND s.signal = 'accepted'
    AND f.shown AND f.state = 'resolved' AND f.severity IN ('critical', 'error') AND f.dismissed_by = ''
"""


class Migration(migrations.Migration):
    dependencies = [("feedback", "0018_escaped_bugs")]

    operations = [migrations.RunSQL(SO_FAR, migrations.RunSQL.noop)]
