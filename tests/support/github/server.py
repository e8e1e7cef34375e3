"""The stand-in's HTTP side: faults and limits first, then the API or git."""

import json
import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.support.github import rest, smart_http
from tests.support.github.exchange import Exchange, Refusal


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, forge, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:  # each connection shakes hands on its own thread
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.forge = forge
        self.connections = set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()
        # A client's pool must not keep talking to this server once another has its port.
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    dispatch = staticmethod(rest.dispatch)

    def handle(self):
        self.server.connections.add(self.connection)
        # A client that timed out, was killed, or does not trust the certificate.
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def _serve(self):
        forge, content = self.server.forge, self._content()
        path, _, query = self.path.partition("?")
        if not path.startswith("/api/"):
            self._answer(*smart_http.serve(forge, self.command, path, query, self.headers, content))
            return
        exchange = self._exchange(path, query, content)
        forge.requests.append(exchange)
        fault = forge.faults.take(exchange.method, exchange.path)
        fault.reached.set()
        if fault.hangs:
            fault.released.wait(300)
        self._apply(forge, exchange, fault)
        if fault.drops:
            self.close_connection = True
            return
        headers = {"Content-Type": "application/json; charset=utf-8"} | exchange.headers
        plain = headers["Content-Type"] == "text/plain"
        text = exchange.answer if plain else json.dumps(exchange.answer)
        self._answer(exchange.status, headers, b"" if exchange.status == 204 else text.encode())

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve  # noqa: N815

    def _exchange(self, path, query, content):
        return Exchange(
            method=self.command,
            path=path.removeprefix("/api/v3"),
            query=dict(parse_qsl(query)),
            body=json.loads(content) if content else None,
            authorization=self.headers.get("Authorization", ""),
        )

    def _apply(self, forge, exchange, fault):
        exchange.headers = forge.faults.limit_headers()
        try:
            forge.faults.check_limit(exchange.headers)
            if fault.refusal:
                raise fault.refusal
            with forge.lock:
                status, answer = self.dispatch(forge, exchange)
                exchange.status, exchange.answer = status, json.loads(json.dumps(answer))
        except Refusal as refusal:
            exchange.status, exchange.answer = refusal.status, refusal.answer
            exchange.headers |= refusal.headers
        forge.webhooks.flush()

    def _content(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _answer(self, status, headers, content):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
