import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agnus.programs import NotInstalled, Patience, Programs

PATIENCE = Patience(first_byte=0.5, whole=30, pause=600)
TOOL = Programs(name="tool", specs=("shellcheck",))


def scripted(*outcomes):
    """Each download ends with the next outcome: a cause, an exception, or None for success."""
    left = list(outcomes)

    class Scripted(Programs):
        def _download(self, prefix, patience):
            (prefix / "bin").mkdir(parents=True)
            time.sleep(0.15)
            if isinstance(outcome := left.pop(0), BaseException):
                raise outcome
            return outcome

    return Scripted(name="tool", specs=("tool",))


def test_interrupted_install_starts_over_and_a_finished_one_needs_no_network(tmp_path):
    programs = scripted(KeyboardInterrupt(), None)
    with pytest.raises(KeyboardInterrupt):
        programs.install(tmp_path, PATIENCE)
    assert programs.install(tmp_path, PATIENCE) == programs.install(tmp_path)


def test_many_callers_share_one_download(tmp_path):
    programs = scripted(None)
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: programs.install(tmp_path, PATIENCE), range(8)))
    assert folders == {tmp_path / "tool" / "bin"}


def test_a_failure_is_repeated_without_a_download_until_the_pause_is_over(tmp_path):
    programs = scripted("No route.", None)
    for _ in range(2):
        with pytest.raises(NotInstalled, match="No route"):
            programs.install(tmp_path, PATIENCE)
    assert programs.install(tmp_path, replace(PATIENCE, pause=0)).is_dir()


def test_a_silent_network_is_given_up_on(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(NotInstalled, match="no answer"):
            TOOL.install(tmp_path, PATIENCE)
    assert not (tmp_path / "tool").exists()
