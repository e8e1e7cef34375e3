"""`/agnus …` in a comment."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from agnus.diffs.text import storable
from agnus.forges.protocol import Forge
from agnus.forges.values import Commented
from agnus.jobs import Lease, Queue, enqueue
from agnus.models import Mode, Repository
from reviews.analysers.secrets import mask_message
from reviews.publishing.bodies import marker_in
from reviews.requesting import review_pull

COMMAND_JOB = "command"
MAX_COMMENT = 10_000
MAX_ARGUMENT = 500

_COMMAND = re.compile(r"^[ \t\xa0]*(?ai:/agnus[ \t\xa0]+([a-z]{1,20}))(?![\w-])(.*)", re.MULTILINE)
_BLOCKS = MarkdownIt().disable("inline")


@dataclass(frozen=True, kw_only=True)
class Command:
    repository: Repository
    number: int
    comment_id: int
    author: str
    by_bot: bool
    argument: str


Handler = Callable[[Command, Forge], str]


def parse_command(body: str) -> tuple[str, str] | None:
    """The verb and the rest of its line. A quoted command, or one in a code block, is none."""
    if marker_in(body) or not _COMMAND.search(body):
        return None
    for opening, token in pairwise(_BLOCKS.parse(_whole_words(storable(body)))):
        is_text = token.type == "inline" and token.level == 1 and "#" not in opening.markup
        if is_text and (found := _COMMAND.search(token.content)):
            return found[1].lower(), mask_message(found[2].strip(" \t\xa0:"))[:MAX_ARGUMENT]
    return None


def _whole_words(body: str) -> str:
    """Cut inside a word, `reviewer` would become a command and half a secret go unmasked."""
    if len(body) <= MAX_COMMENT:
        return body
    return body[: max(body.rfind(space, 0, MAX_COMMENT + 1) for space in " \n") + 1]


def queue_command(repository: Repository, event: Commented) -> None:
    if parsed := parse_command(event.comment.body):
        enqueue(
            COMMAND_JOB,
            Queue.REVIEWS,
            # Gitea gives a replayed webhook a new id, but the comment keeps its own.
            key=f"command:{repository.pk}:{event.comment.id}",
            repository_id=repository.pk,
            number=event.number,
            comment_id=event.comment.id,
            author=event.comment.author,
            by_bot=event.comment.by_bot,
            verb=parsed[0],
            argument=parsed[1],
        )


def run_command(
    handlers: Mapping[str, Handler],
    lease: Lease,
    *,
    repository_id: int,
    verb: str,
    number: int,
    comment_id: int,
    author: str,
    by_bot: bool,
    argument: str,
) -> str:
    repository = Repository.objects.filter(pk=repository_id).first()
    if not (repository and repository.connection) or repository.effective_mode is Mode.OFF:
        return "Ignored: the repository is turned off or disconnected."
    if verb not in handlers:
        return f"Ignored: there is no command {verb}."
    with repository.connection.open() as forge:
        if not forge.can_write(repository.name, author):
            return f"Ignored: {author} has no write access."
        command = Command(
            repository=repository,
            number=number,
            comment_id=comment_id,
            author=author,
            by_bot=by_bot,
            argument=argument,
        )
        return handlers[verb](command, forge)


def review_again(command: Command, forge: Forge) -> str:
    return f"Queued review {review_pull(command.repository, command.number).pk}."
