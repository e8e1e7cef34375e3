"""A real PostgreSQL and Redis for each pytest process, started when a test first needs them."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.programs import cached_programs
from workers.stack.folders import socket_folder
from workers.stack.ledger import Ledger
from workers.stack.postgres import Postgres
from workers.stack.process import Site
from workers.stack.programs import DATABASE_AND_QUEUE
from workers.stack.redis import Redis


@contextmanager
def temporary_site(programs):
    folder = Path(tempfile.mkdtemp(prefix="agnus-servers-", dir="/tmp"))
    folder.chmod(0o711)
    try:
        executables = programs.install(cached_programs())
        yield Site(folder=folder, programs=executables, ledger=Ledger(folder / "processes"))
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def postgres_server():
    with temporary_site(DATABASE_AND_QUEUE) as site, socket_folder(site.folder) as sockets:
        server = Postgres(site, sockets, durable=False)
        with server.process:
            yield server


@pytest.fixture(scope="session")
def redis_server():
    from django.conf import settings

    with temporary_site(DATABASE_AND_QUEUE) as site, socket_folder(site.folder) as sockets:
        server = Redis(site, sockets)
        with server.process, pytest.MonkeyPatch.context() as patch:
            settings.REDIS_URL = server.url
            patch.setenv("CELERY_BROKER_URL", f"redis+socket://{server.socket}")
            yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_server, redis_server):
    from django.conf import settings

    settings.DATABASES["default"].update(
        HOST=str(postgres_server.sockets),
        PORT=postgres_server.port,
        USER=postgres_server.user,
        NAME=postgres_server.database,
    )
