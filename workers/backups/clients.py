"""PostgreSQL's client programs, of the major version that a server or a dump needs."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from agnus.environment import home
from agnus.errors import BadInput
from workers.stack.programs import postgres_client

_PROGRAMS = ("pg_dump", "pg_restore", "psql")


class ClientFailed(BadInput):
    """The message ends with what the program said."""


@dataclass(frozen=True, kw_only=True)
class Clients:
    folder: Path

    @classmethod
    def of_major(cls, major: int) -> Self:
        """No newer either: a server may not understand what a newer client writes for it."""
        embedded = sorted(home().glob("servers/programs/*/bin"))
        for folder in (*embedded, *map(Path, os.get_exec_path())):
            if _major(folder) == major:
                return cls(folder=folder)
        programs, folder = postgres_client(major), home() / "clients"
        if not programs.installed(folder):
            print(f"PostgreSQL {major}'s pg_dump is not on PATH. Installing it from conda-forge...")
        return cls(folder=programs.install(folder))

    @contextmanager
    def running(
        self, program: str, *options: str, url: str = "", output: IO[bytes] | int = subprocess.PIPE
    ) -> Iterator[tuple[IO[bytes], IO[bytes] | None]]:
        """Yields its input and output. If the block raises, it is killed before its input ends."""
        command = [str(self.folder / program), *options]
        environment = dict(os.environ)
        if url:
            parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
            # Every user of the machine can read a command line.
            if password := parts.pop("password", None):
                environment["PGPASSWORD"] = password
            command += ["--no-password", f"--dbname={make_conninfo(**parts)}"]
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=errors
            )
            assert process.stdin
            try:
                yield process.stdin, process.stdout
                process.communicate()
            except (BrokenPipeError, ClientFailed):
                # If it stopped by itself, its complaint is the cause of whatever else broke.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                if not process.returncode:
                    raise
            finally:
                if process.poll() is None:
                    process.kill()
                process.wait()
                for pipe in filter(None, (process.stdin, process.stdout)):
                    with suppress(BrokenPipeError):
                        pipe.close()
            if process.returncode:
                errors.seek(0)
                said = errors.read(2000).decode(errors="replace").strip()
                raise ClientFailed(f"{program} exited with {process.returncode}: {said}")


def _major(folder: Path) -> int | None:
    if not all(os.access(folder / program, os.X_OK) for program in _PROGRAMS):
        return None
    said = subprocess.run([folder / "pg_dump", "--version"], capture_output=True, check=False)
    found = re.search(rb"\(PostgreSQL\) (\d+)", said.stdout)
    return int(found[1]) if found else None
