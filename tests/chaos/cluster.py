"""Agnus as on many machines: each process has a home of its own, and shares only the servers."""

import os
import secrets
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg

from tests.chaos.forges import FORGES
from tests.support.model import ModelServer
from tests.support.programs import cached_programs
from tests.support.proxy import Proxy
from tests.support.servers import temporary_site
from tests.support.stack import AGNUS
from tests.support.waiting import wait_until
from workers.stack.folders import socket_folder
from workers.stack.ports import answers, claimable_port
from workers.stack.postgres import Postgres
from workers.stack.process import Process
from workers.stack.programs import DATABASE_AND_QUEUE
from workers.stack.redis import Redis

WORKERS = ("worker-1", "worker-2")
SCHEDULERS = ("scheduler-1", "scheduler-2")
MODEL_TIMEOUT = 10


@contextmanager
def running_cluster(folder, lease, forge):
    with ExitStack() as stack:
        yield Cluster(stack, folder, lease, forge)


class Cluster:
    """Calls to the forge and to the model, and the forge's webhooks, each pass through a proxy."""

    def __init__(self, stack, folder, lease, forge):
        self._folder, self.lease = folder, lease
        self.servers_lock = threading.Lock()  # for whoever takes a server away
        self._signalled = set()
        self._session, self._session_lock = None, threading.Lock()
        stack.callback(lambda: self._session and self._session.close())
        site = stack.enter_context(temporary_site(DATABASE_AND_QUEUE))
        sockets = stack.enter_context(socket_folder(site.folder))
        self._ledger = site.ledger
        self.postgres, self.redis = Postgres(site, sockets, durable=False), Redis(site, sockets)
        self.forge = FORGES[forge](stack, folder)
        self.model = stack.enter_context(ModelServer())
        address = f"127.0.0.1:{claimable_port()}"
        self.to_forge = stack.enter_context(Proxy(self.forge.url))
        self.to_model = stack.enter_context(Proxy(self.model.url))
        self.to_web = stack.enter_context(Proxy(f"http://{address}"))
        self._env = self._settings()
        for server in (self.postgres, self.redis):
            stack.callback(server.process.stop)
        self._processes = {
            "web": self._process("web", "web", "--bind", address),
            **{name: self._process(name, "worker") for name in WORKERS},
            **{name: self._process(name, "scheduler") for name in SCHEDULERS},
        }
        self._processes["web"].ready = lambda: answers(f"http://{address}/readyz")
        stack.callback(self._kill_all)

    def start_agnus(self):
        self.postgres.process.start()
        self.redis.process.start()
        self.run("migrate")
        for name in (*WORKERS, *SCHEDULERS, "web"):
            self._processes[name].start()

    def run(self, *arguments, **settings):
        env = self._env | {"AGNUS_HOME": str(self._folder / "commands")} | settings
        done = subprocess.run(
            [AGNUS, *arguments], env=env, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, f"agnus {arguments[0]}: {done.stderr}"
        return done.stdout.strip()

    def sql(self, query):
        def rows():
            with self._session_lock, suppress(psycopg.OperationalError):
                if not self._session or self._session.closed:
                    self._session = psycopg.connect(self.postgres.url, autocommit=True)
                cursor = self._session.execute(query)
                return [cursor.fetchall() if cursor.description else []]

        return wait_until(rows, "PostgreSQL")[0]

    @property
    def workers(self):
        return [worker for name in WORKERS if (worker := self._ledger.find(name))]

    def caller(self, call):
        """The worker that made the call, itself or through git. None if it has died."""
        for worker in self.workers:
            with suppress(psutil.Error):
                for process in (worker, *worker.children(recursive=True)):
                    if any(each.laddr.port == call.port for each in process.net_connections()):
                        return worker
        return None

    def is_draining(self, worker):
        return (worker.pid, signal.SIGTERM) in self._signalled

    def end(self, worker, how=signal.SIGKILL):
        """Whether it was there to take the signal."""
        self._signalled.add((worker.pid, how))
        try:
            alive = worker.status() != psutil.STATUS_ZOMBIE
            worker.send_signal(how)
        except psutil.NoSuchProcess:
            return False
        return alive

    def restart_the_dead(self):
        """As an orchestrator would. An exit that nobody asked for ends the run."""
        for process in self._processes.values():
            if (code := process.exit_code) is not None:
                asked = {0: signal.SIGTERM, -signal.SIGKILL: signal.SIGKILL}.get(code)
                if (process.pid, asked) not in self._signalled and not process.found_no_database:
                    raise process.failure(f"exited with code {code}")
                process.stop()
                process.start()

    def _kill_all(self):
        for name in WORKERS + SCHEDULERS:
            if process := self._ledger.find(name):
                process.kill()
        with ThreadPoolExecutor() as threads:
            list(threads.map(Process.stop, self._processes.values()))

    def _settings(self):
        # The local embedding model would be loaded again after every kill.
        (config := self._folder / "config.yml").write_text("embeddings: {enabled: false}\n")
        return self.model.env | {
            **{name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ},
            "OPENAI_BASE_URL": f"{self.to_model.url}/v1",
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": self.redis.url,
            "SECRET_KEY": secrets.token_urlsafe(48),
            "FEEDBACK_SECRET": secrets.token_urlsafe(48),
            "AGNUS_BASE_URL": self.to_web.url,
            "AGNUS_CONFIG": str(config),
            "AGNUS_TOOLS_DIR": str(cached_programs()),
            "AGNUS_CATCH_UP_CALLS": "5000",  # one run is to reach every repository
            "AGNUS_LEASE_SECONDS": str(self.lease),
            "AGNUS_MODEL_TIMEOUT": str(MODEL_TIMEOUT),
        }

    def _process(self, name, *arguments):
        return _Watched(
            name=name,
            command=[AGNUS, *arguments],
            folder=self._folder,
            ledger=self._ledger,
            log=self._folder / f"{name}.log",
            environment=self._env | {"AGNUS_HOME": str(self._folder / name)},
        )


class _Watched(Process):
    def start(self):
        self.log.touch()
        self._logged_before = self.log.stat().st_size
        super().start()

    @property
    def found_no_database(self):
        """A process is meant to exit if it starts while PostgreSQL is away."""
        said = self.log.read_bytes()[self._logged_before :]
        return b"Cannot reach DATABASE_URL" in said or b", in _start\n" in said

    @property
    def pid(self):
        return self._child.pid
