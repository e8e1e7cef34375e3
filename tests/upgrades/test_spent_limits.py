"""What was spent of a rate limit stays spent."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from agnus.limits.buckets import Bucket, draw, take

SPENT = """
    INSERT INTO agnus_forgecall (account, made_at, write, background)
    VALUES ('bot', now() - interval '10 min', true, false), ('bot', now(), false, false);
    INSERT INTO agnus_forgepause VALUES ('bot', now() + interval '10 min');
    INSERT INTO agnus_allowance VALUES ('login address a', now() + interval '899 s')
"""


@pytest.mark.slow
def test_calls_pauses_and_logins_are_carried_over(db):
    loader = MigrationExecutor(connection).loader
    key = ("agnus", "0012_one_token_bucket")
    migration, before = loader.get_migration(*key), loader.project_state(key, at_end=False)
    with connection.schema_editor() as editor:
        migration.unapply(before.clone(), editor)
    with connection.schema_editor() as editor:
        editor.execute(SPENT)
        migration.apply(before, editor)
    sizes = {"calls in 3600 s": 2, "writes in 3600 s": 1, "writes in 60 s": 1, "pause": 1}
    waits = draw("bot", [Bucket(name=name, size=size, seconds=1) for name, size in sizes.items()])
    expected = {"calls in 3600 s": 3000, "writes in 3600 s": 3000, "pause": 600}
    assert waits == pytest.approx(expected, abs=30)
    assert take("login address a", limit=20, seconds=900) > 0
