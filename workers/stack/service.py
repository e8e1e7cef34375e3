"""The whole service in the foreground: servers, web, worker and scheduler."""

import multiprocessing
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from agnus import environment
from agnus.config import load_operator_config
from agnus.environment import StackAddresses
from agnus.errors import BadInput
from workers.runtime.startup import prepare_database, set_up_django
from workers.stack.embedded import EmbeddedServers, only_one_in
from workers.stack.ledger import Ledger
from workers.stack.ports import LOOPBACK, answers, claimable_port
from workers.stack.process import Process, StackFailure
from workers.stack.supervisor import say, supervising


def run_service(*, port: int, demo: bool) -> None:
    has_model = bool(load_operator_config().endpoints)
    home = environment.home()
    url = f"http://{LOOPBACK}:{port}"
    if demo and (environment.setting("AGNUS_BASE_URL") or url).rstrip("/") != url:
        raise BadInput(f"The demo's Gitea has to reach Agnus at {url}. Unset AGNUS_BASE_URL.")
    ledger = Ledger(home / "processes")
    with only_one_in(home), supervising() as supervisor:
        if leftovers := ledger.end_leftovers():
            say(f"Stopped what the last run left behind: {', '.join(leftovers)}.")
        StackAddresses.path().unlink(missing_ok=True)
        _check_port(port)

        servers = EmbeddedServers(home, ledger, supervisor)
        addresses = StackAddresses(
            base_url=url,
            database_url=None if environment.setting("DATABASE_URL") else servers.postgres().url,
            redis_url=None if environment.setting("REDIS_URL") else servers.redis().url,
        )
        supervisor.cleanup.callback(StackAddresses.path().unlink, missing_ok=True)
        addresses.save()
        say("Preparing the database...")
        if password := _prepare_aside():
            # Said at once, as it cannot be shown again if the rest of this start fails.
            say(f"Created the user admin, with the password {password}")

        say("Starting the web server and the worker...")
        web = _role(ledger, "web", "--bind", f"{LOOPBACK}:{port}")
        web.ready = lambda: answers(f"{url}/readyz")
        for process in (_role(ledger, "worker", "--scheduler"), web):
            supervisor.start(process)

        say(f"\nAgnus is running at {url} (Ctrl-C stops it).")
        say(f"  Sign in at {url}/admin/" + (f" as admin, password {password}" if password else ""))
        if not has_model:
            say("  No model is configured: deterministic checks only. Set OPENAI_API_KEY for one.")
        if demo:
            set_up_django()
            from workers.stack.demo.sample import run_demo

            run_demo(servers.gitea(), supervisor)
        supervisor.watch()


def _check_port(port: int) -> None:
    try:
        claimable_port(port)
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise BadInput(f"Cannot listen on port {port}: {reason}. Pick one with --port.") from error


def _role(ledger: Ledger, name: str, *arguments: str) -> Process:
    home = environment.home()
    # Else each thread gets a heap of its own, and what one frees the others cannot use.
    variables = {
        "MALLOC_ARENA_MAX": "2",
        **os.environ,
        "AGNUS_HOME": str(home),
        "PYTHONUNBUFFERED": "1",
    }
    if config := environment.setting("AGNUS_CONFIG"):
        variables["AGNUS_CONFIG"] = str(Path(config).expanduser().absolute())
    return Process(
        name=name,
        command=[sys.executable, "-P", "-m", "workers", name, *arguments],
        # Celery imports from its working directory, which must never be a checkout under review.
        folder=home,
        ledger=ledger,
        environment=variables,
    )


def _prepare_aside() -> str | None:
    """In a child, or this process would hold 70 MB of Django for as long as it runs."""
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe(duplex=False)
    child = forking.Process(target=_report, args=[theirs])
    child.start()
    theirs.close()
    try:
        outcome: str | BadInput | None = ours.recv()
    except EOFError:
        raise StackFailure("That step ended without a result; its error is above.") from None
    finally:
        child.kill()
        child.join()
    if isinstance(outcome, BadInput):
        raise outcome
    return outcome


def _report(parent: Connection) -> None:
    with suppress(KeyboardInterrupt):  # the parent has had it too
        try:
            parent.send(prepare_database())
        except BadInput as error:
            parent.send(BadInput(str(error)))
