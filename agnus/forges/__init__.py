"""The forges that Agnus works with. Each is a folder with `client.py` and `webhooks.py`."""

from importlib import import_module

from agnus.forges.protocol import UNPACED, Forge, Pace, Traits, Webhooks
from agnus.forges.values import Credentials, ForgeKind

# Imported on first use: the web process reads webhooks, and should not pay for a client library.


def open_forge(credentials: Credentials, pace: Pace = UNPACED) -> Forge:
    """A client for one job. Opening it makes no request."""
    forge: Forge = import_module(f"{__name__}.{credentials.kind}.client").Client(credentials, pace)
    return forge


def webhooks(kind: ForgeKind) -> Webhooks:
    reader: Webhooks = import_module(f"{__name__}.{kind}.webhooks").Reader()
    return reader


def traits(kind: ForgeKind | str) -> Traits:
    known: Traits = import_module(f"{__name__}.{ForgeKind(kind)}").TRAITS
    return known


def hosted_kind(host: str) -> ForgeKind | None:
    return next((kind for kind in ForgeKind if traits(kind).is_hosted(host)), None)
