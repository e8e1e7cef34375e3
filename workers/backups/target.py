"""Finds the database: an external one, a running stack's, or one started for the occasion."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from agnus import environment
from agnus.environment import StackAddresses, home, setting
from agnus.errors import BadInput, TryLater
from workers.runtime.startup import reach_database
from workers.stack.embedded import EmbeddedServers, only_one_in
from workers.stack.ledger import Ledger
from workers.stack.postgres import data_major
from workers.stack.supervisor import Supervisor, supervising


@contextmanager
def database(*, reading: bool) -> Iterator[str]:
    """Yields its URL."""
    if reading and not (setting("DATABASE_URL") or data_major(home() / "servers")):
        raise BadInput(f"{home()} holds no database. Set AGNUS_HOME or DATABASE_URL.")
    with ExitStack() as locks:
        ledger = Ledger(home() / "processes")
        # Also after `agnus up` was killed: its processes go on serving, and a backup lets them.
        running = reading and StackAddresses.load() and ledger.find("postgres")
        if ours_to_start := not (setting("DATABASE_URL") or running):
            locks.enter_context(only_one_in(home()))
        with supervising() as supervisor:
            if ours_to_start:
                _start_postgres(ledger, supervisor, any_major=reading)
            yield reach_database()
            return
    # A signal left the block. To a cron job, that must not look like success.
    raise TryLater("Interrupted before the end.")


def _start_postgres(ledger: Ledger, supervisor: Supervisor, *, any_major: bool) -> None:
    ledger.end_leftovers()
    StackAddresses.path().unlink(missing_ok=True)
    server = EmbeddedServers(home(), ledger, supervisor).postgres(any_major=any_major)
    supervisor.cleanup.callback(StackAddresses.path().unlink, missing_ok=True)
    StackAddresses(base_url=environment.base_url(), database_url=server.url).save()
