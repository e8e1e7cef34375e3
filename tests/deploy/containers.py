"""Runs a service's commands much as its container would, but with no engine and no image.

Bubblewrap gives each the image's user and entry point, a read-only root, and its own /tmp.
The network is the machine's, so the addresses in the files are moved to free ports on loopback.
"""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.deploy.files import ROOT, image_instruction, tools
from tests.support.databases import sql
from tests.support.programs import cached_programs
from tests.support.servers import temporary_site
from workers.stack.folders import socket_folder
from workers.stack.ports import LOOPBACK, claimable_port
from workers.stack.postgres import Postgres
from workers.stack.programs import DATABASE_AND_QUEUE

SANDBOX = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
SANDBOX += ["--unshare-user", "--unshare-pid"]


def can_isolate():
    return subprocess.run([tools() / "bwrap", *SANDBOX, "true"]).returncode == 0


class Containers(ExitStack):
    def __init__(self, services, folder, web_port):
        super().__init__()
        self.services, self._folder = services, folder
        self._ports = {"postgres": claimable_port(), "redis": claimable_port()}
        self._moved = {
            "postgres:5432": self._ports["postgres"],
            "redis:6379": self._ports["redis"],
            "0.0.0.0:8000": web_port,
            "127.0.0.1:8000": web_port,
        }

    def start(self, name, command=None, *, env=None):
        """The service's own command, or another one with the same volumes."""
        service = self.services[name]
        image = dict(word.split("=", 1) for word in image_instruction("ENV"))
        image["AGNUS_TOOLS_DIR"] = str(cached_programs())
        path = os.pathsep.join([str(Path(sys.executable).parent), str(tools()), os.environ["PATH"]])
        environment = {**image, **service["environment"], "PATH": path, **(env or {})}
        words = [*image_instruction("ENTRYPOINT"), *(command or service["command"])]
        log = self._folder / f"{name}-{secrets.token_hex(4)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [tools() / "bwrap", *self._isolation(name), *map(self._local, words)],
                env={key: self._local(value) for key, value in environment.items()},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                text=True,
            )
        process.output = log.read_text
        self.callback(lambda: command or print(f"{name}:", log.read_text()))
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def is_healthy(self, name):
        return self.start(name, self.services[name]["healthcheck"]["test"][1:]).wait() == 0

    def tmp(self, name):
        (folder := self._folder / f"tmp-{name}").mkdir(exist_ok=True)
        return folder

    @contextmanager
    def servers(self):
        """PostgreSQL and Redis over TCP, with the file's options, passwords and health checks."""
        with temporary_site(DATABASE_AND_QUEUE) as site, socket_folder(site.folder) as sockets:
            rules = site.folder / "hba.conf"
            rules.write_text("local all all trust\nhost all all all scram-sha-256\n")
            rules.chmod(0o644)
            listening = type("Listening", (Postgres,), {"port": self._ports["postgres"]})
            postgres = listening(site, sockets, durable=False)
            postgres.process.command += [*self.services["postgres"]["command"][1:]]
            postgres.process.command += [f"--listen_addresses={LOOPBACK}", f"--hba_file={rules}"]
            program, *options = self.services["redis"]["command"]
            port = str(self._ports["redis"])
            redis = site.process("redis", program, [*options, "--bind", LOOPBACK, "--port", port])
            redis.ready = lambda: self._answers(site, "redis", "-p")
            with postgres.process, redis:
                account = self.services["postgres"]["environment"]
                change = "ALTER USER {POSTGRES_USER} PASSWORD '{POSTGRES_PASSWORD}'"
                sql(postgres.url, change.format(**account))
                assert self._answers(site, "postgres", "--port")
                yield postgres.url

    def _answers(self, site, name, port_option):
        _, program, *options = self.services[name]["healthcheck"]["test"]
        command = [site.programs / program, port_option, str(self._ports[name]), *options]
        done = subprocess.run(command, env=self.services[name]["environment"], capture_output=True)
        return done.returncode == 0

    def _isolation(self, name):
        user, group = image_instruction("USER")[0].split(":")
        [volume] = self.services[name]["volumes"]
        (source := self._folder / volume["source"]).mkdir(exist_ok=True)
        options = [*SANDBOX, "--as-pid-1", "--die-with-parent"]
        options += ["--uid", user, "--gid", group, "--bind", self.tmp(name), "/tmp"]
        parent = Path(volume["target"]).parent
        options += ["--tmpfs", parent, "--bind", source, volume["target"]]
        for hidden in (ROOT, sys.prefix, sys.base_prefix):  # they may be under /tmp
            options += ["--ro-bind", hidden, hidden]
        return [*options, "--remount-ro", parent, "--chdir", *image_instruction("WORKDIR")]

    def _local(self, text):
        for place, port in self._moved.items():
            text = text.replace(place, f"{LOOPBACK}:{port}")
        return text


def first_process(container):
    """The one that an engine sends SIGTERM to."""
    [first] = psutil.Process(container.pid).children()
    return first
