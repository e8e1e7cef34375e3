"""With a service: its rules apply to the fix, and it is told of fixes that differ from its own."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from urllib.parse import urlencode

from agnus.diffs import Diff
from agnus.errors import BadInput, TryLater
from feedback.corrections.other_fixes import other_fixes
from reviews.core.result import Result
from rules.values import RuleContent, Standard
from workers.client.service import Client
from workers.fix.output import say

PAGE_SIZE = 200


def send_corrections(repository_name: str | None, rounds: Sequence[tuple[Result, Diff]]) -> None:
    """A failure is only a warning, as the fix stands either way."""
    if not (fixes := other_fixes(rounds)):
        return
    if not repository_name:
        say("Warning: no correction was recorded, as origin names no repository.")
        return
    try:
        client = Client()
        for fix in fixes:
            correction = {
                "repository": repository_name,
                "original_diff": fix.suggested,
                "corrected_diff": fix.written,
                "file_paths": [fix.finding.file],
                "context": fix.context,
            }
            client.call("POST", "feedback/corrections", correction)
            say(f"Recorded the fix of {fix.finding.place} as a correction.")
    except (BadInput, TryLater) as error:
        say(f"Warning: a correction was not recorded. {error}")


def stored_rules(repository: str | None) -> list[Standard]:
    """Raises if the service does not answer: without its rules, a pass would mean nothing."""
    client = Client()
    known = (each["name"].lower() for each in _listed(client, "repositories"))
    if not repository or repository.lower() not in known:
        say("Warning: only rule files apply, as the service does not know this repository.")
        return []
    return [_standard(each) for each in _listed(client, "rules", repository=repository)]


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
