"""Keyed digests. Card numbers are few enough to try them all against a plain hash."""

import hmac
import secrets
from functools import cache

from agnus.environment import home, setting


def keyed_digest(kind: str, value: str) -> str:
    return hmac.new(_key(), f"{kind} token:{value}".encode(), "sha256").hexdigest()


@cache
def _key() -> bytes:
    if chosen := setting("SECRET_KEY"):
        return chosen.encode()
    try:
        return (home() / "secrets" / "SECRET_KEY").read_bytes()
    except OSError:  # a local review needs no installation, and must not start one
        return secrets.token_bytes(32)
