"""The forges that Agnus works with. Each is a folder with `client.py` and `webhooks.py`."""

from importlib import import_module

from agnus.forges.protocol import UNPACED, Forge, Pace, Webhooks
from agnus.forges.values import Credentials, ForgeKind

# Imported on first use: the web process reads webhooks, and should not pay for a client library.
_PACKAGES = {
    ForgeKind.GITHUB: "agnus.forges.github",
    ForgeKind.GITEA: "agnus.forges.gitea",
}


def open_forge(credentials: Credentials, pace: Pace = UNPACED) -> Forge:
    """A client for one job. Opening it makes no request."""
    forge: Forge = import_module(f"{_PACKAGES[credentials.kind]}.client").Client(credentials, pace)
    return forge


def webhooks(kind: ForgeKind) -> Webhooks:
    reader: Webhooks = import_module(f"{_PACKAGES[kind]}.webhooks").Reader()
    return reader
