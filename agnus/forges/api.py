"""Calls to a forge's HTTP API: counted, paced, never retried, and with refusals raised."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar
from urllib.parse import quote, urljoin, urlsplit

from agnus.errors import TryLater
from agnus.forges.protocol import UNPACED, ForgeRefused, NotOnForge, Pace
from agnus.forges.replies import Reply
from agnus.threads import about_to_wait

T = TypeVar("T")
TIMEOUT = 15  # seconds, to connect and for each read
MAX_PAGES_OF_ACTIVITY = 10  # a search on GitHub goes no further
MAX_PAGES = 1000
STATUS_CONTEXT = "agnus"


def segment(name: str) -> str:
    """A name as one part of a path. Quoting leaves dots alone, and clients would resolve them."""
    if name in ("", ".", ".."):
        raise NotOnForge(f"Nothing on a forge is named {name!r}.")
    return quote(name, safe="", errors="replace")


def repository_path(repository: str) -> str:
    owner, _, name = repository.partition("/")
    return f"/repos/{segment(owner)}/{segment(name)}"


def fitted(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def checked_token(token: str) -> str:
    """HTTP libraries refuse an odd header by quoting it, which would put the token in a log."""
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise ForgeRefused("The forge token is empty, or holds characters that no token has.")
    return token.strip()


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str
    url: str
    body: object
    token: str

    def __repr__(self) -> str:
        """For messages, and so without the token."""
        return f"{self.method} {urlsplit(self.url).path}"

    def answered(self, status: int, headers: Mapping[str, str], text: str) -> Reply:
        return Reply(request=str(self), status=status, headers=headers, text=text)


def moment(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Api(ABC):
    page_size: str  # the query parameter that asks for the largest page

    def __init__(self, root: str, pace: Pace) -> None:
        self.root = root
        self.calls = 0
        self.pace = pace

    @abstractmethod
    def token(self) -> str: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _send(self, request: Request) -> Reply: ...

    @abstractmethod
    def _has_more(self, reply: Reply, page: int, seen: int) -> bool: ...

    def _writes(self, request: Request) -> bool:
        return request.method != "GET"

    def call(self, method: str, path: str, body: object = None) -> Reply:
        return self.call_as(self.token(), method, path, body, pace=self.pace)

    def call_as(
        self, token: str, method: str, path: str, body: object = None, *, pace: Pace = UNPACED
    ) -> Reply:
        """Another token has limits of its own."""
        url = urljoin(f"{self.root}/", path.removeprefix("/"))
        request = Request(method=method, url=url, body=body, token=token)
        reply = self._paced(request, pace)
        # A renamed repository redirects. The token follows it within this API, and nowhere else.
        if reply.status in (301, 307, 308):
            moved = urljoin(url, reply.headers.get("location", ""))
            if moved.startswith(f"{self.root}/"):
                reply = self._paced(replace(request, url=moved), pace)
        if reply.status < 300:
            return reply
        error = reply.error(token)
        if isinstance(error, TryLater) and error.retry_after:
            pace.pause(error.retry_after)
        raise error

    def _paced(self, request: Request, pace: Pace) -> Reply:
        pace.before_call(write=self._writes(request))
        self.calls += 1
        about_to_wait()
        return self._send(request)

    def every(
        self,
        shape: type[T],
        path: str,
        items: Callable[[Reply], list[T]] | None = None,
        *,
        pages: int = 0,
    ) -> list[T]:
        """All of a list, or its first `pages`. `items` reads a page that is no bare list."""
        found: list[T] = []
        start = f"{path}{'&' if '?' in path else '?'}{self.page_size}"
        # Page numbers and not the `Link` addresses, which name the forge as it sees itself.
        for page in range(1, MAX_PAGES + 1):
            reply = self.call("GET", f"{start}&page={page}")
            found += items(reply) if items else reply.items(shape)
            if page == pages or not self._has_more(reply, page, len(found)):
                return found
        raise ForgeRefused(f"{path} has more than {MAX_PAGES} pages.")
