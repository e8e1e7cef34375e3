import threading
from contextlib import closing
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agnus.forges.gitea import api as gitea_api
from agnus.forges.github.api import GitHubApi
from agnus.forges.gitlab.api import GitLabApi
from agnus.forges.values import ForgeKind
from tests.agnus.forges.scene import Scene, connect, create_project


@pytest.fixture(params=list(map(str, ForgeKind)))
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def projects():
    """A repository is slow to create on Gitea, so tests that leave its settings alone share one."""
    return cache(create_project)


@pytest.fixture
def scene(server, projects):
    return Scene(server, projects(server))


@pytest.fixture
def forge(server):
    with closing(connect(server)) as client:
        yield client


@pytest.fixture
def pages_of_two(monkeypatch):
    monkeypatch.setattr(gitea_api, "_PAGE_SIZE", 2)
    monkeypatch.setattr(gitea_api.GiteaApi, "page_size", "limit=2")
    monkeypatch.setattr(GitHubApi, "page_size", "per_page=2")
    monkeypatch.setattr(GitLabApi, "page_size", "per_page=2")


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((dict(self.headers), body))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def inbox():
    """Keeps the headers and body of each webhook in `.received`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Inbox) as receiver:
        receiver.received = []
        receiver.url = f"http://127.0.0.1:{receiver.server_port}/hook"
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        yield receiver
        receiver.shutdown()
