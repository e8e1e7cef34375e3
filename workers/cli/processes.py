"""`agnus up`, and the processes that it runs, one command each."""

import logging
import os
import signal
import sys
import threading
import warnings
from pathlib import Path
from typing import Annotated

import typer

from agnus.environment import home, setting
from agnus.errors import BadInput
from workers.runtime.memory import settle


def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on loopback.")] = 8000,
    demo: Annotated[
        bool, typer.Option("--demo", help="Also start Gitea and review a sample pull request.")
    ] = False,
) -> None:
    """Run the web server, a worker and the scheduler until Ctrl-C."""
    from workers.stack.service import run_service

    run_service(port=port, demo=demo)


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


def web(
    bind: Annotated[str, typer.Option(help="HOST:PORT.")] = "127.0.0.1:8000",
    processes: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Serve webhooks, the API and admin."""
    _start()
    from workers.runtime.web_server import WebServer

    WebServer(bind, processes).run()


def worker(
    queues: Annotated[
        str, typer.Option(help="Separated by commas.")
    ] = "reviews,embeddings,analysis",
    schedules: Annotated[
        bool, typer.Option("--scheduler", help="Be a scheduler too, which saves a process.")
    ] = False,
) -> None:
    """Run jobs."""
    # Only here, or `agnus up` would print each of the configuration's warnings three times.
    _start(with_warnings=True)
    from django.conf import settings
    from django.utils.module_loading import import_string

    from agnus.jobs import Queue
    from workers.jobs import JOBS
    from workers.retention import watch_mirrors
    from workers.tasks import keep_schedule  # which also registers the task

    names = [name.strip() for name in queues.split(",")]
    if unknown := set(names) - set(Queue):
        raise BadInput(f"There is no queue {unknown.pop()!r}. Choose from: {', '.join(Queue)}.")
    # Celery's warning to root is about pickle, which it never accepts here.
    os.environ["C_FORCE_ROOT"] = "1"
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    for kind in JOBS:  # now, so that no job waits for an import
        import_string(kind.run)
    settle()
    for chore in (_prepare_models, watch_mirrors):
        threading.Thread(target=chore, daemon=True).start()
    if schedules:
        threading.Thread(target=keep_schedule, daemon=True).start()
    threads = f"--concurrency={settings.WORKER_THREADS}"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    _celery(["worker", "--pool=threads", threads, "-Q", ",".join(names), *alone])


def scheduler() -> None:
    """Start scheduled jobs, and dispatch again those that were dropped."""
    heartbeat = _start()
    from workers.tasks import keep_schedule

    settle()
    for stop in (signal.SIGTERM, signal.SIGINT):  # it holds nothing that could be lost
        signal.signal(stop, lambda *_: sys.exit(0))
    keep_schedule(heartbeat)


def _prepare_models() -> None:
    """So that no review waits for the client's slow import, or lacks the embedding model."""
    from agnus.config import load_operator_config
    from agnus.gateway import EmbeddingFailed, Gateway

    gateway = Gateway(load_operator_config())
    if not gateway.configured:
        return
    import agnus.gateway.transport  # noqa: F401

    try:
        gateway.embedder.download()
    except EmbeddingFailed as failure:
        logging.getLogger(__name__).warning("Reviews go on without embeddings: %s", failure)


def _celery(arguments: list[str]) -> None:
    from celery.signals import setup_logging

    from agnus.celery import app

    # With a receiver here, Celery leaves Django's logging as it is.
    setup_logging.connect(lambda **_: None, weak=False)
    app.start(["--quiet", *arguments])


def _start(*, with_warnings: bool = False) -> Path | None:
    """Returns the file that shows this process to be alive, if one is set."""
    from agnus.config import load_operator_config
    from workers.runtime.logs import log_everything
    from workers.runtime.startup import disconnect, join_installation

    log_everything()
    operator = load_operator_config()
    join_installation()
    for warning in operator.warnings if with_warnings else ():
        logging.getLogger(__name__).warning("%s", warning)
    from agnus.audit import record_policy

    record_policy(operator.compliance)
    disconnect()
    heartbeat = Path(named).absolute() if (named := setting("AGNUS_HEARTBEAT_FILE")) else None
    if heartbeat:
        from workers.runtime.heartbeat import keep_touching

        keep_touching(heartbeat)
    # Celery puts the working directory on the import path, so it must not be anyone's checkout.
    if config := os.environ.get("AGNUS_CONFIG"):
        os.environ["AGNUS_CONFIG"] = os.path.abspath(os.path.expanduser(config))  # noqa: PTH100, PTH111
    os.environ["AGNUS_HOME"] = str(home())
    home().mkdir(parents=True, exist_ok=True)
    os.chdir(home())
    return heartbeat
