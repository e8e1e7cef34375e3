"""How often one account may call a forge."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl

from agnus.config.sections import Section


class Window(Section):
    # A review that is cut short repeats a few calls, so with less it might never finish.
    limit: int = Field(ge=10, le=1_000_000)
    seconds: float = Field(gt=0, le=24 * 3600)


class Rates(Section):
    calls: tuple[Window, ...] = ()  # reads and writes together
    writes: tuple[Window, ...] = ()

    def strictest(self, kind: str) -> dict[float, int]:
        """The limit on `calls` or `writes`, by the length of the window."""
        windows = sorted(getattr(self, kind), key=lambda window: -window.limit)
        return {window.seconds: window.limit for window in windows}


class ForgeLimits(Rates):
    base_url: HttpUrl


def rates_for(base_url: str, rates: Rates, configured: Sequence[ForgeLimits]) -> Rates:
    """A list that the operator wrote replaces the default one."""
    server = _server(base_url)
    for entry in configured:
        if _server(str(entry.base_url)) == server:
            written = entry.model_fields_set - {"base_url"}
            rates = rates.model_copy(update={key: getattr(entry, key) for key in written})
    return rates


def _server(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    port = None if parts.port in (80, 443) else parts.port
    return (parts.hostname or "").removeprefix("www."), port
