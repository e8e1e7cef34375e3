"""Empties the database after a transactional test, in a fraction of Django's time.

Django truncates every table, which makes new files for each index, and then creates all
permissions again. Here they stay, and rows are deleted.
"""

import pytest
from django.db import connection, transaction
from django.test import TransactionTestCase

_MADE_BY_MIGRATING = {"auth_permission", "django_content_type", "django_migrations"}


def _delete_rows(_):
    from agnus.access.permissions import ensure_curators

    tables = set(connection.introspection.table_names()) - _MADE_BY_MIGRATING
    with transaction.atomic(), connection.cursor() as cursor:
        # As a replica, it checks no foreign key and fires no trigger.
        deletes = (f'DELETE FROM "{table}"' for table in sorted(tables))
        cursor.execute("; ".join(["SET LOCAL session_replication_role = replica", *deletes]))
    ensure_curators()


@pytest.fixture(scope="session", autouse=True)
def quick_flush():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", _delete_rows)
        yield
