"""The review thread that a comment is in, and whether the comment is meant for Agnus."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agnus.forges.protocol import Forge
from agnus.forges.values import RemoteComment
from agnus.models import Repository
from reviews.models import StoredFinding
from reviews.publish.bodies import marker_in

MAX_ACKNOWLEDGEMENT = 200  # characters

_ACKNOWLEDGING = re.compile(
    r"thanks?|you|thx|ty|done|fix(ed|ing)?|addressed|resolved|updated|changed|ok(ay)?|ack|agreed?"
    r"|good|nice|great|catch|point|call|will|do|got|it|makes|sense|lgtm|yes|yep|sure|now|and|in"
    r"|agnus|[0-9a-f]{7,40}|1"
)
_QUOTED = re.compile(r"(?m)^[ \t]*>.*$")
_MENTION = re.compile(r"(?<![\w`])@([\w.-]*\w)")


@dataclass(frozen=True, kw_only=True)
class Thread:
    comments: Sequence[RemoteComment]  # oldest first
    findings: Sequence[StoredFinding]  # that we posted in it; on some forges a line's share one

    @property
    def first(self) -> RemoteComment:
        return self.comments[0]

    @property
    def line(self) -> int:
        """Where its code is now, as far as the reviews have followed it."""
        return next((row.line for row in self.findings if row.state == row.State.OPEN), 0)


def thread_of(repository: Repository, number: int, comment_id: str, forge: Forge) -> Thread | None:
    listed = forge.review_comments(repository.path, number)
    first = next((each.thread_id for each in listed if each.id == comment_id), None)
    if first is None or not repository.connection:
        return None
    comments = [each for each in listed if each.thread_id == first]
    is_ours = repository.connection.is_our_account
    markers = {marker_in(each.body) for each in comments if is_ours(each.author)}
    shown = repository.findings.filter(pull__number=number).exclude(comment="none")
    findings = [row for row in shown.order_by("created_at") if str(row.pk) in markers]
    return Thread(comments=comments, findings=findings)


def own_words(body: str) -> str:
    """Without what it quotes of earlier comments."""
    return _QUOTED.sub("", body).strip()


def only_acknowledges(body: str) -> bool:
    """Such as "Thanks!" or "Fixed in 1a2b3c4". It spares the model the commonest replies."""
    text = own_words(body)
    if len(text) > MAX_ACKNOWLEDGEMENT or "?" in text:
        return False
    return all(map(_ACKNOWLEDGING.fullmatch, re.findall(r"[^\W_]+", text.lower())))


def addressee(body: str, is_ours: Callable[[str], bool]) -> str | None:
    """The name that it opens with, unless it also names us."""
    text = own_words(body)
    named = _MENTION.findall(text)
    if any(each.lower() == "agnus" or is_ours(each) or is_ours(f"{each}[bot]") for each in named):
        return None
    return named[0] if _MENTION.match(text) else None
