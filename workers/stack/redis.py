"""Redis on a Unix socket. It saves nothing: PostgreSQL holds the jobs."""

import socket
from pathlib import Path

from workers.stack.process import Site


class Redis:
    def __init__(self, site: Site, sockets: Path) -> None:
        self.socket = sockets / "redis.sock"
        self.url = f"unix://{self.socket}"
        options = ["--port", "0", "--unixsocket", str(self.socket), "--save", ""]
        self.process = site.process("redis", "redis-server", options)
        self.process.ready = self._listens

    def _listens(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.socket)) == 0
