"""Installs and starts each embedded server of one home when it is asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from agnus.environment import StackAddresses
from agnus.errors import BadInput
from agnus.programs import Programs
from workers.stack.folders import passable_folder, servers_folder, socket_folder
from workers.stack.gitea import Gitea
from workers.stack.ledger import Ledger
from workers.stack.postgres import Postgres, data_major
from workers.stack.process import Site
from workers.stack.programs import (
    DATABASE_AND_QUEUE,
    GITEA,
    POSTGRES_MAJOR,
    postgres_server,
)
from workers.stack.redis import Redis
from workers.stack.supervisor import Supervisor, say


@contextmanager
def only_one_in(home: Path) -> Iterator[None]:
    """Only one command at a time runs the servers of a home."""
    try:
        lock = FileLock(passable_folder(home) / "up.lock")
        lock.acquire(blocking=False)
    except Timeout:
        running = StackAddresses.load()
        where = f"running at {running.base_url}" if running else "starting"
        raise BadInput(
            f"Agnus is already {where} with the home {home}. Stop it, or set another AGNUS_HOME."
        ) from None
    except OSError as error:
        raise BadInput(f"Cannot use {home} as AGNUS_HOME: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


class EmbeddedServers:
    def __init__(self, home: Path, ledger: Ledger, supervisor: Supervisor) -> None:
        self._home = home
        self._ledger = ledger
        self._supervisor = supervisor

    def postgres(self, *, any_major: bool = False) -> Postgres:
        major = data_major(self._folder) or POSTGRES_MAJOR
        if major != POSTGRES_MAJOR and not any_major:
            raise BadInput(
                f"PostgreSQL {major} made the data in {self._folder / 'postgres'}, and this "
                f"release runs {POSTGRES_MAJOR}. To carry it over: run `agnus backup FILE`, "
                "which can still read it, move that folder away, and run `agnus restore FILE`."
            )
        programs = DATABASE_AND_QUEUE if major == POSTGRES_MAJOR else postgres_server(major)
        server = Postgres(self._site(programs), self._sockets)
        say("Starting PostgreSQL...")
        self._supervisor.start(server.process)
        return server

    def redis(self) -> Redis:
        server = Redis(self._site(DATABASE_AND_QUEUE), self._sockets)
        say("Starting Redis...")
        self._supervisor.start(server.process)
        return server

    def gitea(self) -> Gitea:
        server = Gitea(self._site(GITEA))
        say("Starting Gitea...")
        self._supervisor.start(server.process)
        return server

    def _site(self, programs: Programs) -> Site:
        folder = self._folder / "programs"
        if not programs.installed(folder):
            say(f"Installing {', '.join(programs.specs)} from conda-forge (first start only)...")
        return Site(folder=self._folder, programs=programs.install(folder), ledger=self._ledger)

    @cached_property
    def _folder(self) -> Path:
        folder = servers_folder(self._home)
        if folder.parent != self._home.resolve():
            say(f"The servers keep their files in {folder}, linked from {self._home / 'servers'}.")
        return folder

    @cached_property
    def _sockets(self) -> Path:
        return self._supervisor.cleanup.enter_context(socket_folder(self._folder))
