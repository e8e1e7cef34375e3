"""Drives a real `agnus up` in a home of its own.

with Stack(env={"OPENAI_BASE_URL": ...}) as stack:
    key = stack.run("key", "create", "ci", "--role", "hook").stdout.strip()
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.programs import cached_programs
from tests.support.waiting import wait_until
from workers.stack.folders import servers_folder
from workers.stack.ledger import Ledger
from workers.stack.ports import claimable_port

AGNUS = str(Path(sys.executable).with_name("agnus"))
# Set by the test process for its own Django and Celery.
_NOT_INHERITED = {"CELERY_BROKER_URL", "DJANGO_SETTINGS_MODULE"}


class Stack:
    def __init__(self, *, env=None, demo=False, home_name="home"):
        self._scratch = Path(tempfile.mkdtemp(prefix="agnus-stack-"))
        self.home = self._scratch / home_name
        self.home.mkdir()
        self._servers = servers_folder(self.home)
        (self._servers / "programs").symlink_to(cached_programs())
        self.port = claimable_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if k not in _NOT_INHERITED}
        self.env = {**inherited, "AGNUS_HOME": str(self.home), **(env or {})}
        self.ledger = Ledger(self.home / "processes")
        self.process = None
        self.admin_password = None
        self._arguments = ["up", "--port", str(self.port), *(["--demo"] if demo else [])]
        self._log = self._scratch / "output"

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def output(self):
        """What the latest start has printed so far, its children's logs included."""
        return self._log.read_text(errors="replace")

    def launch(self):
        """Start without waiting."""
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [AGNUS, *self._arguments], cwd=self._scratch, env=self.env, stdout=log, stderr=log
            )

    def start(self):
        self.launch()
        self.wait_for_output("Sign in at .*\n")
        if created := re.search(r"as admin, password (\S+)", self.output):
            self.admin_password = created[1]

    def wait_for_output(self, pattern):
        def printed():
            running = self.process.poll() is None
            match = re.search(pattern, self.output)
            assert match or running, f"agnus up exited:\n{self.output}"
            return match

        return wait_until(printed, f"agnus up to print {pattern!r}", timeout=200)

    def stop(self, stop_signal=signal.SIGINT):
        """Returns the exit code. The home stays, so `start` works again."""
        self.process.send_signal(stop_signal)
        return self.process.wait(timeout=90)

    def close(self):
        if self.process:
            self.stop()
            print(self.output)  # pytest shows it when a test fails
        self.ledger.end_leftovers()
        shutil.rmtree(self._servers)
        shutil.rmtree(self._scratch)

    def run(self, *arguments, env=None, **options):
        """Another `agnus` command with the same home. Returns the CompletedProcess."""
        options = {"cwd": self._scratch, "env": {**self.env, **(env or {})}, **options}
        return subprocess.run([AGNUS, *arguments], capture_output=True, text=True, **options)

    def pid(self, name):
        """Of web, worker, scheduler, postgres, redis or gitea. Waits out a restart."""
        return wait_until(lambda: self.ledger.find(name), f"the {name} process").pid

    def redis(self):
        return redis.Redis.from_url(self._address("redis_url") or self.env["REDIS_URL"])

    def sql(self, query, parameters=None):
        """The rows, as tuples."""
        url = self._address("database_url") or self.env["DATABASE_URL"]
        with psycopg.connect(url) as connection:
            cursor = connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else []

    def _address(self, name):
        return json.loads((self.home / "stack.json").read_text())[name]
