"""Ports on the loopback interface."""

import socket

import httpx2

LOOPBACK = "127.0.0.1"


def claimable_port(port: int = 0) -> int:
    """The port, or any free one for 0. Raises OSError if it cannot be listened on."""
    with socket.create_server((LOOPBACK, port)) as listener:
        return int(listener.getsockname()[1])


def answers(url: str) -> bool:
    try:
        # A proxy named in the environment could not reach our loopback. Plain HTTP needs no
        # certificates, and loading them on every poll is slow.
        return httpx2.get(url, timeout=5, trust_env=False, verify=False).is_success
    except httpx2.TransportError:
        return False
