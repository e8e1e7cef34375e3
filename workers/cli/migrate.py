"""`agnus migrate`."""

import sys
from typing import Annotated

import typer


def migrate(
    wait: Annotated[
        bool, typer.Option("--wait", help="Change nothing; end once another command has migrated.")
    ] = False,
) -> None:
    """Bring the database up to date, and make the first admin user."""
    from workers.runtime.logs import log_everything
    from workers.runtime.startup import prepare_database, wait_for_migration

    log_everything()
    if wait:
        print("Waiting for `agnus migrate`...", flush=True)
        wait_for_migration()
    elif password := prepare_database():
        # Anything but a terminal may be a log that is collected and kept.
        how = f"the password {password}" if sys.stdout.isatty() else "what `agnus password` prints"
        print(f"Created the user admin. Sign in with {how}")
    print("Up to date.")
