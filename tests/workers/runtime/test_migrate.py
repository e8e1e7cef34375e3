import psycopg
import pytest
from django.db import connection

from agnus.errors import BadInput
from tests.support.databases import address, empty_database, sql
from workers.runtime import migrate
from workers.runtime.database import install_pgvector

__all__ = ["empty_database"]


def test_a_migration_steps_back_from_a_table_in_use(transactional_db, postgres_server, monkeypatch):
    url = address(postgres_server, connection.settings_dict["NAME"])
    sql(url, "DELETE FROM django_migrations WHERE app = 'sessions'; DROP TABLE django_session")
    monkeypatch.setattr(migrate, "LOCK_SECONDS", 0.1)
    with psycopg.connect(url) as old_release:
        old_release.execute("CREATE TABLE django_session ()")  # holds the name until it ends
        monkeypatch.setattr(migrate.logger, "warning", lambda _: old_release.rollback())
        migrate.apply_migrations()
    assert migrate.pending_migrations() == []


def test_missing_pgvector_is_named(empty_database, postgres_server):
    with psycopg.connect(empty_database) as database:
        sql(address(postgres_server, database.info.dbname), "DROP EXTENSION vector")
        with pytest.raises(BadInput, match=r"CREATE EXTENSION vector.*superuser"):
            install_pgvector(database)
