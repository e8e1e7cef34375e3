"""Creating a GitHub App from a manifest: a form sent to GitHub, and a code that comes back."""

import json
from pathlib import Path
from typing import Any

import httpx2

from agnus.errors import BadInput
from agnus.forges import shapes
from agnus.forges.api import TIMEOUT, segment
from agnus.forges.github.api import api_root
from agnus.tls import tls_context

_EXAMPLE_URL = "https://agnus.example.com"
MAX_NAME = 34


class CreatedApp(shapes.Shape):
    id: shapes.Id
    html_url: shapes.Text
    owner: shapes.User
    pem: shapes.Text
    webhook_secret: shapes.Text
    client_id: shapes.Text
    client_secret: shapes.Text


def manifest(our_url: str, owner: str, **addresses: Any) -> str:
    text = Path(__file__).with_name("manifest.json").read_text()
    app = json.loads(text.replace(_EXAMPLE_URL, our_url))
    return json.dumps(app | addresses | {"name": f"{app['name']} {owner}"[:MAX_NAME]})


def form_address(base_url: str, owner: str, *, personal: bool) -> str:
    return f"{base_url}{'' if personal else f'/organizations/{segment(owner)}'}/settings/apps/new"


def convert(base_url: str, code: str) -> CreatedApp:
    """The code works once, for an hour, and needs no token."""
    url = f"{api_root(base_url)}/app-manifests/{segment(code)}/conversions"
    try:
        reply = httpx2.post(url, verify=tls_context(), timeout=TIMEOUT).raise_for_status()
        return CreatedApp.model_validate_json(reply.content)
    except (httpx2.HTTPError, ValueError) as error:
        raise BadInput(
            f"GitHub did not hand over the App ({type(error).__name__}). If it was created, delete "
            "it there, and try again."
        ) from None
