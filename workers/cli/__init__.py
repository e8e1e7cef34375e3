"""The `agnus` command. Each command imports what it needs when it runs, so that all start fast."""

import io
import sys
from typing import Annotated

import typer

from agnus.errors import BadInput, TryLater
from workers.cli import audition, backup, config, evaluate, installation, processes, review, rules
from workers.cli.shared import BAD_INPUT, INCOMPLETE
from workers.runtime.memory import collect_rarely

app = typer.Typer(
    help="A pull-request reviewer that learns what a team wants to hear.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks would print local variables, tokens among them.
    pretty_exceptions_enable=False,
)
for command in (
    processes.up,
    review.review,
    audition.audition,
    review.fix,
    review.correct,
    review.mcp,
    installation.connect,
    installation.doctor,
    installation.fetch_tools,
    installation.run,
    installation.password,
    backup.backup,
    backup.restore,
    installation.erase,
    evaluate.evaluate,
    evaluate.export_history,
):
    app.command()(command)
app.add_typer(installation.keys, name="key")
app.add_typer(config.config, name="config")
app.add_typer(rules.rules, name="rules")
for process in (processes.migrate, processes.web, processes.worker, processes.scheduler):
    app.command(rich_help_panel="Parts of `up`, for production")(process)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"agnus {version('agnus')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version, and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="agnus")
    except (BadInput, TryLater) as error:
        print(f"agnus: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, BadInput) else INCOMPLETE)
    except Exception as error:  # noqa: BLE001
        # Python's own exit code for a crash is 1, which here is the verdict `fail`.
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(INCOMPLETE)
