"""A reverse proxy on loopback that records calls, delays them, and lets a test meddle with them.

with Proxy(gitea.url, delay=0.05) as proxy:
    proxy.meddle = lambda call, forward: Answer(500) if call.method == "POST" else forward()
"""

import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_OF_ONE_HOP = {"connection", "content-length", "date", "keep-alive", "transfer-encoding"}


@dataclass
class Call:
    method: str
    path: str  # with its query
    headers: dict
    body: bytes
    port: int = 0  # the caller's own, by which its process can be found
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    status: int | None = None

    @property
    def is_api(self):
        """The others are git's."""
        return self.path.startswith("/api/")


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes = b""
    headers: tuple = ()  # of names and values
    cut_at: int | None = None  # the connection closes after this many bytes of the body


class Proxy:
    """`meddle(call, forward)` returns an Answer, or None to close the connection without one."""

    def __init__(self, target, *, delay=0):
        self.delay = delay
        self.calls = []
        self.meddle = lambda call, forward: forward()
        self._target = urlsplit(target).netloc
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, call):
        self.calls.append(call)
        time.sleep(self.delay)
        answer = self.meddle(call, lambda: self._forward(call))
        call.status, call.ended = answer and answer.status, time.monotonic()
        return answer

    def _forward(self, call):
        with closing(HTTPConnection(self._target, timeout=300)) as connection:
            connection.request(call.method, call.path, call.body or None, call.headers)
            reply = connection.getresponse()
            return Answer(reply.status, reply.read(), _passed_on(reply.getheaders()))


def _passed_on(headers):
    return tuple((name, value) for name, value in headers if name.lower() not in _OF_ONE_HOP)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or each body would wait 40 ms behind its headers

    def handle(self):
        with suppress(ConnectionError):  # the caller gave up, or was killed
            super().handle()

    def relay(self):
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:
            raise ConnectionAbortedError
        headers = dict(_passed_on(self.headers.items()))
        call = Call(self.command, self.path, headers, body, port=self.client_address[1])
        answer = self.server.proxy.answer(call)
        if answer is None or answer.cut_at is not None:
            self.close_connection = True
        if answer:
            self.send_response(answer.status)
            for name, value in (*answer.headers, ("Content-Length", str(len(answer.body)))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body[: answer.cut_at])

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
