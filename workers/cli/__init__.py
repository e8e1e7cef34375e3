"""The `agnus` command. Each command imports what it needs when it runs, so that all start fast."""

import io
import sys

import typer

from agnus.errors import BadInput, TryLater
from workers.cli import (
    accounts,
    audition,
    backup,
    config,
    connect,
    correct,
    doctor,
    erase,
    evaluate,
    export,
    fix,
    migrate,
    processes,
    review,
    rules,
    run,
    up,
)
from workers.runtime.memory import collect_rarely

BAD_INPUT = 2

app = typer.Typer(
    help="A pull-request reviewer that learns what a team wants to hear.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks would print local variables, tokens among them.
    pretty_exceptions_enable=False,
)
for command in (
    up.up,
    review.review,
    audition.audition,
    fix.fix,
    correct.correct,
    connect.connect,
    doctor.doctor,
    run.run,
    accounts.password,
    backup.backup,
    backup.restore,
    erase.erase,
    evaluate.evaluate,
    export.export_history,
):
    app.command()(command)
app.add_typer(accounts.keys, name="key")
app.add_typer(config.config, name="config")
app.add_typer(rules.rules, name="rules")
for process in (migrate.migrate, processes.web, processes.worker, processes.scheduler):
    app.command(rich_help_panel="Parts of `up`, for production")(process)


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="agnus")
    except (BadInput, TryLater) as error:
        print(f"agnus: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, BadInput) else review.INCOMPLETE)
    except Exception as error:  # noqa: BLE001
        # Python's own exit code for a crash is 1, which here is the verdict `fail`.
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(review.INCOMPLETE)
