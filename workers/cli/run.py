"""`agnus run`."""

from typing import Annotated

import typer


def run(job: Annotated[str, typer.Argument(help="A wrong name lists the jobs.")]) -> None:
    """Run a scheduled job now, and wait for it. Exits 1 if it fails."""
    from workers.runtime.startup import join_installation

    join_installation()
    from workers.schedule import run_now

    finished = run_now(job)
    failed = finished.state != finished.State.DONE
    typer.echo(finished.last_error if failed else finished.outcome, err=failed)
    raise typer.Exit(failed)
