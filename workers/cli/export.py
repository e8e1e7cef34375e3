"""`agnus export-history`."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from agnus.errors import BadInput
from agnus.vocabulary import counted


def export_history(
    repository: Annotated[str | None, typer.Option(metavar="OWNER/NAME")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2025-03-31.")] = None,
) -> None:
    """Print the labelled findings as JSON Lines, for `agnus evaluate`. They quote your code."""
    start = None if since is None else _time(since)
    from workers.runtime.startup import join_installation

    join_installation()
    from agnus.models import Repository
    from feedback.calibration.labels import history
    from feedback.scoring.rows import to_row

    chosen = None if repository is None else Repository.named(repository.strip())
    count = 0
    for label in history(chosen, start):
        print(json.dumps(to_row(label)))
        count += 1
    typer.echo(f"Exported {counted(count, 'labelled finding')}.", err=True)


def _time(written: str) -> datetime:
    try:
        time = datetime.fromisoformat(written.strip())
    except ValueError:
        raise BadInput(f"--since takes a date such as 2025-03-31, not {written[:60]!r}.") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
