"""Webhooks of projects and groups."""

from agnus.forges.api import Api
from agnus.forges.shapes import Id, Shape, Text

_EVENTS = {
    "merge_requests_events": True,
    "note_events": True,
    "pipeline_events": True,
    "push_events": False,  # on unless it is turned off
}


class Hook(Shape):
    id: Id
    url: Text
    alert_status: str = "executable"


def hooks_to(api: Api, holder: str, url: str) -> list[Hook]:
    """`holder` is the path of a project or a group in the API."""
    return [hook for hook in api.every(Hook, f"{holder}/hooks") if hook.url == url]


def install(api: Api, holder: str, url: str, secret: str) -> None:
    """A new one, as editing would leave a disabled one so. It comes first, so no event is lost."""
    former = hooks_to(api, holder, url)
    hook = {"url": url, "token": secret, "enable_ssl_verification": True, **_EVENTS}
    api.call("POST", f"{holder}/hooks", hook)
    for old in former:
        api.call("DELETE", f"{holder}/hooks/{old.id}")


def remove(api: Api, holder: str, url: str) -> None:
    for hook in hooks_to(api, holder, url):
        api.call("DELETE", f"{holder}/hooks/{hook.id}")
