import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agnus.git.fetches import Remote
from tests.support.repository import GitRepository

AUTHORIZATION = "Basic " + "c2VjcmV0" * 3


class GitOverHttp(BaseHTTPRequestHandler):
    """Hands each request to git's own CGI program."""

    def answer(self):
        if self.headers["Authorization"] != AUTHORIZATION:
            self.send_error(403)
            return
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.check_output(["git", "http-backend"], input=body, env=environment)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def repository(tmp_path):
    return GitRepository(tmp_path / "project")


@pytest.fixture
def remote(repository):
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.root = repository.path.parent
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/project/.git"
        yield Remote(url=url, authorization=AUTHORIZATION, head_ref="refs/pull/{number}/head")
        server.shutdown()
