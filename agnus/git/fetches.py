"""Git's calls to a forge. Threads share a fetch, since a mirror takes one writer at a time."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agnus.errors import BadInput, TryLater
from agnus.git.process import Git, GitFailed


@dataclass(frozen=True, kw_only=True)
class Remote:
    url: str  # built from the configured forge, never from a payload; holds no credentials
    authorization: str = field(repr=False)  # the value of the HTTP Authorization header
    # What to fetch for a pull request's head. It can use {number}, or {sha} where there is no ref.
    head_ref: str


TIMEOUT_SECONDS = 600
BUSY = "Another fetch of this repository is still running."

_HTTP_URL = re.compile(r"https?://[^\s/@]+(/\S*)?")
_SETTINGS = {
    "http.followRedirects": "false",  # the credentials would follow too
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    # Housekeeping ends before our lock is released, or its lock files would pass for stale.
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
}


def transfer(git: Git, remote: Remote, command: str, *refs: str) -> bytes:
    if not _HTTP_URL.fullmatch(remote.url):
        raise BadInput("A repository's address must be http(s), and hold no credentials.")
    git = git.with_settings(_SETTINGS)
    if trusted := os.environ.get("SSL_CERT_FILE"):  # which git does not read by itself
        git = git.with_settings({"http.sslCAInfo": trusted})
    if remote.authorization:
        git = git.with_settings({"http.extraHeader": f"Authorization: {remote.authorization}"})
    try:
        return git.run(*command.split(), "--", remote.url, *refs, timeout=TIMEOUT_SECONDS)
    except GitFailed as error:
        # Git relays the server's words, and a server may echo what it was sent.
        credential = remote.authorization.rpartition(" ")[2]
        reason = str(error).replace(credential, "[secret]") if credential else str(error)
        raise GitFailed(reason) from None


@dataclass(eq=False)
class _Wish:
    refspecs: Sequence[str]
    granted: bool = False


@dataclass
class _Line:
    turn: threading.Lock = field(default_factory=threading.Lock)
    wishes: list[_Wish] = field(default_factory=list)


_lines: defaultdict[Path, _Line] = defaultdict(_Line)
_guard = threading.Lock()


def fetch_together(
    mirror: Path, refspecs: Sequence[str], fetch: Callable[[Sequence[str]], None]
) -> None:
    """Returns once a fetch of these refs, begun after this call, has succeeded."""
    wish = _Wish(refspecs)
    with _guard:
        line = _lines[mirror]
        line.wishes.append(wish)
    if not line.turn.acquire(timeout=TIMEOUT_SECONDS):
        raise TryLater(BUSY)
    try:
        if not wish.granted:
            with _guard:
                others = [each for each in line.wishes if each is not wish]
                line.wishes.clear()
            _grant(wish, others, fetch)
    finally:
        line.turn.release()


def _grant(own: _Wish, others: Sequence[_Wish], fetch: Callable[[Sequence[str]], None]) -> None:
    try:
        fetch(sorted({refspec for wish in (own, *others) for refspec in wish.refspecs}))
    except GitFailed:
        if not others:
            raise
        # One missing ref fails them all, so each now tries for itself.
        fetch(own.refspecs)
    else:
        for wish in others:
            wish.granted = True
