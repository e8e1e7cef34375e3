"""PostgreSQL with pgvector, reached only through a Unix socket."""

import signal
from pathlib import Path

import psycopg

from workers.stack.folders import private_folder
from workers.stack.process import Site


def data_major(folder: Path) -> int | None:
    """The major version of PostgreSQL that made the data in the servers' folder, if any did."""
    try:
        return int((folder / "postgres" / "PG_VERSION").read_text())
    except FileNotFoundError:
        return None


class Postgres:
    user = "agnus"
    database = "agnus"
    port = 5432  # only names the socket

    def __init__(self, site: Site, sockets: Path, *, durable: bool = True) -> None:
        self.sockets = sockets
        self.url = f"postgresql://{self.user}@/{self.database}?host={sockets}&port={self.port}"
        self._site = site
        self._data = site.folder / "postgres"
        self._durable = durable
        options = [
            "--listen_addresses=",
            f"--unix_socket_directories={sockets}",
            f"--port={self.port}",
            # Room for a large repository's vectors. Memory is taken only as it is used.
            "--shared_buffers=512MB",
            f"--fsync={'on' if durable else 'off'}",
        ]
        self.process = site.process("postgres", "postgres", ["-D", self._data, *options])
        self.process.stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave
        self.process.prepare = self._prepare
        self.process.ready = self._has_database

    def _prepare(self) -> None:
        if not self._data.exists():
            self._initialise()
        # After a crash these name a process id that may be a zombie's, or somebody else's.
        # PostgreSQL still refuses to start while an old backend holds its shared memory.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (self.sockets / f".s.PGSQL.{self.port}.lock").unlink(missing_ok=True)

    def _initialise(self) -> None:
        draft = private_folder(self._data.with_suffix(".new"), empty=True)
        options = [
            f"--username={self.user}",
            "--auth-local=trust",
            "--auth-host=reject",
            "--encoding=UTF8",
            "--locale=C",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            *([] if self._durable else ["--no-sync"]),
        ]
        self._site.process("initdb", "initdb", ["-D", draft, *options]).run()
        draft.rename(self._data)

    def _has_database(self) -> bool:
        try:
            with psycopg.connect(self.url, dbname="postgres", autocommit=True) as connection:
                exists = "SELECT FROM pg_database WHERE datname = %s"
                if not connection.execute(exists, [self.database]).rowcount:
                    connection.execute(f"CREATE DATABASE {self.database}")
        except psycopg.OperationalError:
            return False
        return True
