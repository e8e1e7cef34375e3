"""`/agnus accept` and `/agnus dismiss <reason>`, from people with write access."""

import re
from collections.abc import Sequence

from agnus.forges.protocol import Forge
from feedback.models import Signal
from feedback.signals.record import record_signal
from reviews.jobs.commands import Answer, Command
from reviews.models import StoredFinding

_ID = re.compile(r"[0-9a-f][0-9a-f-]{6,35}")
_WHICH = (
    "Nothing was recorded, as it is not clear which finding you mean. Reply under its comment, "
    "or name its id, as in `/agnus dismiss ID reason`."
)


def vote_by_reply(value: Signal.Value, command: Command, forge: Forge) -> Answer:
    pull = command.repository.pulls.filter(number=command.number).first()
    findings = list(pull.findings.filter(shown=True).order_by("created_at")) if pull else []
    if not (pull and pull.latest_review and findings):
        return Answer(
            "Nothing was recorded: the pull request has no findings. To get past a review that "
            "has not finished, comment `/agnus override REASON`."
        )
    if command.by_bot or pull.latest_review.review_settings.is_agent(command.author):
        text = f"Nothing was recorded: `{command.author}` is a bot or an agent."
        return Answer(text, refuses=True)
    first_word, _, rest = command.argument.partition(" ")
    word = first_word.strip("`:,").lower()
    # A mistyped id must not fall through, and lift the block of some other finding.
    named = _ID.fullmatch(word)
    if named:
        meant = [row for row in findings if str(row.pk).startswith(word)]
    else:
        # In the conversation, any open finding could be meant.
        thread = command.thread(forge)
        meant = list(thread.findings) if thread else _open(findings)
    if len(meant) != 1:
        return Answer(_WHICH, findings=meant or _open(findings))
    record_signal(
        meant[0],
        value,
        source=Signal.Source.COMMAND,
        authority=Signal.Authority.WRITER,
        voter=command.author,
        reason=rest.strip() if named else command.argument,
        key=command.key,
    )
    done = "accepted" if value == Signal.Value.ACCEPTED else "dismissed"
    return Answer(f"`{command.author}` {done} the finding `{meant[0].short_id}`.")


def _open(findings: Sequence[StoredFinding]) -> list[StoredFinding]:
    return [row for row in findings if row.state == row.State.OPEN]
