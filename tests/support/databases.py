"""Databases beside the one that Django's tests use."""

import secrets

import psycopg
import pytest


def address(server, database, user=None):
    place = f"host={server.sockets}&port={server.port}"
    return f"postgresql://{user or server.user}@/{database}?{place}"


def sql(url, query):
    """The rows, as tuples."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchall() if cursor.description else []


@pytest.fixture
def empty_database(postgres_server):
    """As a hosted one comes: it has pgvector, and its owner is no superuser. Returns its URL."""
    name = f"empty_{secrets.token_hex(4)}"
    sql(postgres_server.url, f"CREATE USER {name}")
    sql(postgres_server.url, f"CREATE DATABASE {name} OWNER {name}")
    sql(address(postgres_server, name), "CREATE EXTENSION vector")
    yield address(postgres_server, name, user=name)
    sql(postgres_server.url, f"DROP DATABASE {name} WITH (FORCE)")
