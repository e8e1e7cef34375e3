"""The rules and settings that the service has for a repository."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import quote, urlencode

from agnus.config import OperatorConfig, ReviewSettings, load_operator_config
from rules.values import RuleContent, Standard
from workers.client.service import Client, NotFound

PAGE_SIZE = 200


def stored_rules(repository: str | None, warn: Callable[[str], None]) -> list[Standard]:
    """Raises if the service does not answer: without its rules, a pass would mean nothing."""
    client = Client()
    with suppress(NotFound):
        if repository and (known := client.call("GET", f"repositories/{quote(repository)}")):
            return [_standard(each) for each in _listed(client, "rules", repository=known["name"])]
    warn("Warning: only rule files apply, as the service does not know this repository.")
    return []


def served_config(repository: str | None) -> OperatorConfig:
    """This machine's models, with the settings that the service lays above .agnus.yml."""
    config = load_operator_config()
    with suppress(NotFound):
        if repository:
            served = Client().call("GET", f"settings?{urlencode({'repository': repository})}")
            locked = [each["key"] for each in served["items"] if each["locked"]]
            theirs = ReviewSettings.model_validate(served["above_the_file"])
            defaults = config.defaults.beneath(theirs, locking=locked)
            return config.model_copy(update={"defaults": defaults})
    return config


def _listed(client: Client, route: str, **filters: str) -> Iterator[dict[str, Any]]:
    for page in count(1):
        query = urlencode({**filters, "page": page, "page_size": PAGE_SIZE})
        answer = client.call("GET", f"{route}?{query}")
        yield from answer["items"]
        if page * PAGE_SIZE >= answer["total"]:
            return


def _standard(rule: dict[str, Any]) -> Standard:
    return Standard(
        id=rule["id"],
        version=str(rule["version"]),
        content=RuleContent.checked({name: rule[name] for name in RuleContent.model_fields}),
        path=rule["source_path"],
        key=rule["key"] if rule["repository"] else "",
        overrides=rule["overrides"] or "",
    )
