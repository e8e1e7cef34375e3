import json
import os
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from agnus.errors import BadInput
from tests.support.servers import temporary_site
from tests.support.waiting import wait_until
from workers.stack.folders import servers_folder, socket_folder
from workers.stack.ledger import Ledger, is_alive
from workers.stack.postgres import Postgres
from workers.stack.process import Process, StackFailure
from workers.stack.programs import DATABASE_AND_QUEUE
from workers.stack.supervisor import MAX_RESTARTS, Supervisor


def shell(folder, script, **options):
    ledger = Ledger(folder / "processes")
    command = ["sh", "-c", script]
    return Process(name="sh", command=command, folder=folder, ledger=ledger, **options)


def test_restarts_are_bounded(tmp_path):
    with ExitStack() as cleanup:
        supervisor = Supervisor(cleanup)
        supervisor.start(shell(tmp_path, "echo started >> starts"))
        with pytest.raises(StackFailure, match="still exits"):
            supervisor.watch()
    assert (tmp_path / "starts").read_text().count("started") == 1 + MAX_RESTARTS


@pytest.mark.parametrize("method", ["__set_name__", "__del__"])
def test_signal_stops_the_stack_where_python_wraps_or_drops_its_exception(method):
    script = f"""
import signal
from workers.stack.supervisor import supervising
with supervising() as supervisor:
    class Part:
        def {method}(*_): signal.raise_signal(signal.SIGTERM)
    class Whole:
        part = Part()
    del Whole.part
    supervisor.watch()
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"Stopping...\n"


def test_failed_start_quotes_the_log(tmp_path):
    process = shell(tmp_path, "echo disk full; exit 3", log=tmp_path / "log", ready=lambda: False)
    with pytest.raises(StackFailure, match=r"(?s)code 3.*disk full"), process:
        pass


def test_children_of_a_killed_process_are_ended(tmp_path):
    with shell(tmp_path, "sleep 60 & wait") as process:
        parent = process.ledger.find("sh")
        [child] = wait_until(parent.children, "the child")
        parent.kill()
        wait_until(lambda: process.exit_code, "the parent to die")
    wait_until(lambda: not is_alive(child), "the child to end", timeout=20)


def test_reused_process_id_is_left_alone(tmp_path):
    with shell(tmp_path, "exec sleep 60") as process:
        record = process.ledger.folder / "sh.json"
        entry = json.loads(record.read_text())
        record.write_text(json.dumps({**entry, "started": entry["started"] - 3600}))
        assert process.ledger.end_leftovers() == []
        assert process.exit_code is None


def test_postgres_starts_over_the_files_of_a_crash():
    with temporary_site(DATABASE_AND_QUEUE) as site, socket_folder(site.folder) as sockets:
        server = Postgres(site, sockets, durable=False)
        with server.process:
            crashed = site.ledger.find("postgres")
            backends = crashed.children()
            # Left uncollected, its id still looks alive to the next PostgreSQL.
            crashed.send_signal(signal.SIGKILL)
            wait_until(lambda: not any(map(is_alive, [crashed, *backends])), "the crash")
            assert psutil.pid_exists(crashed.pid)
            with Postgres(site, sockets, durable=False).process as again:
                assert again.ready()


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root runs the servers as another user.")
def test_closed_home_stays_closed_and_links_to_the_servers(tmp_path):
    tmp_path.chmod(0o700)
    folder = servers_folder(tmp_path)
    try:
        assert not folder.is_relative_to(tmp_path)
        assert servers_folder(tmp_path) == folder
        assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
    finally:
        folder.rmdir()


def test_lost_servers_folder_is_not_silently_replaced(tmp_path):
    (tmp_path / "servers").symlink_to(tmp_path / "unmounted")
    with pytest.raises(BadInput, match="unmounted, which is gone"):
        servers_folder(tmp_path)
