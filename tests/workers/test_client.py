from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from agnus.errors import TryLater
from workers.client.service import Client


@pytest.fixture
def limited(monkeypatch):
    """A service that answers 429 once for each of `retry_afters`. Nothing really sleeps."""
    service = SimpleNamespace(retry_afters=[], bodies=[], waits=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            service.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            refused = bool(service.retry_afters)
            self.send_response(429 if refused else 201)
            if refused and (wait := service.retry_afters.pop(0)):
                self.send_header("Retry-After", wait)
            self.end_headers()
            self.wfile.write(b"<h1>Slow down</h1>" if refused else b'{"id": 7}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AGNUS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AGNUS_API_KEY", "key")
        monkeypatch.setattr(
            "workers.client.service.time", SimpleNamespace(sleep=service.waits.append)
        )
        yield service
        server.shutdown()


@pytest.mark.parametrize(("header", "seconds"), [("30", 30), ("0", 1), (None, 10), ("soon", 10)])
def test_a_rate_limit_is_waited_out_and_the_request_sent_again(limited, header, seconds, capsys):
    limited.retry_afters += [header, header]
    assert Client().call("POST", "reviews", [1]) == {"id": 7}
    assert limited.bodies == [b"[1]"] * 3
    assert [seconds <= wait <= seconds * 1.2 for wait in limited.waits] == [True, True]
    assert f"wait {seconds} s" in capsys.readouterr().err


@pytest.mark.parametrize(("headers", "waits"), [(["3600"], 0), (["120"] * 9, 2)])
def test_a_limit_that_lasts_is_a_passing_fault_and_not_bad_input(limited, headers, waits):
    limited.retry_afters += headers
    with pytest.raises(TryLater, match=f"Try in {headers[0]} s"):
        Client().call("POST", "reviews", [1])
    assert len(limited.waits) == waits
