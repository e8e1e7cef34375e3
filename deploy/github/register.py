"""Prints the address of GitHub's form for a new App, filled in from manifest.json."""

import argparse
import json
from pathlib import Path
from urllib.parse import urlencode, urlsplit


def address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise argparse.ArgumentTypeError(f"{text!r} must start with https:// or http://")
    return text.rstrip("/")


def form_address(owner_url: str, base_url: str, *, personal: bool) -> str:
    text = Path(__file__).with_name("manifest.json").read_text()
    manifest = json.loads(text.replace("https://agnus.example.com", base_url))
    github = urlsplit(owner_url)
    owner = github.path.removeprefix("/orgs/").strip("/").partition("/")[0]
    fields = {
        "name": f"{manifest['name']} {owner}"[:34],  # no two Apps share a name
        "description": manifest["description"],
        "url": manifest["url"],
        "public": json.dumps(manifest["public"]),
        "webhook_active": json.dumps(manifest["hook_attributes"]["active"]),
        "webhook_url": manifest["hook_attributes"]["url"],
        "events[]": manifest["default_events"],
        **manifest["default_permissions"],
    }
    place = "" if personal else f"/organizations/{owner}"
    query = urlencode(fields, doseq=True)
    return f"{github.scheme}://{github.netloc}{place}/settings/apps/new?{query}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("owner_url", type=address, help="such as https://github.com/team")
    parser.add_argument("base_url", type=address, help="AGNUS_BASE_URL")
    parser.add_argument("--personal", action="store_true", help="the owner is no organisation")
    options = parser.parse_args()
    if not urlsplit(options.owner_url).path:
        parser.error("owner_url must name the owner, as in https://github.com/team")
    print(form_address(options.owner_url, options.base_url, personal=options.personal))
