"""With a service: it is told of fixes that differ from its own."""

from collections.abc import Sequence

from agnus.diffs import Diff
from agnus.errors import BadInput, TryLater
from feedback.corrections.other_fixes import other_fixes
from reviews.core.result import Result
from workers.client.service import Client
from workers.fix.output import say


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
