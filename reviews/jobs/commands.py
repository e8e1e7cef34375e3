"""`/agnus …` in a comment."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice, pairwise
from typing import Any

from markdown_it import MarkdownIt

from agnus.diffs.text import storable
from agnus.errors import BadInput
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.forges.values import RemoteComment
from agnus.jobs import Lease, enqueue
from agnus.limits.forge_pace import forge_of
from agnus.models import Mode, Repository
from agnus.redaction.digests import keyed_digest
from agnus.redaction.secrets import mask_message
from reviews.fix_loop.rounds import hides_a_blocker
from reviews.models import StoredFinding
from reviews.publish.bodies import answer_body, marker_in
from reviews.requests import once_for_key, review_pull

MAX_COMMENT = 10_000
MAX_ARGUMENT = 500
MAX_COMMANDS = 20  # in one comment

_COMMAND = re.compile(
    r"^[ \t\xa0]*(?ai:/agnus)(?![^\s:])[ \t\xa0:]*([\w-]{0,20})[\w-]*(.*)", re.MULTILINE
)
_BLOCKS = MarkdownIt().disable("inline")


@dataclass(frozen=True, kw_only=True)
class Command:
    lease: Lease
    repository: Repository
    number: int
    comment_id: int
    in_thread: bool  # as far as the webhook tells, which Gitea's does not
    author: str
    by_bot: bool
    argument: str
    said_at: datetime

    @property
    def key(self) -> str:
        """Names it among the repository's commands."""
        return self.lease.job.key.split(":", 2)[-1]


@dataclass(frozen=True)
class Answer:
    text: str
    findings: Sequence[StoredFinding] = ()  # to choose from
    with_help: bool = False
    refuses: bool = False  # for who the author is, which need not be said twice


Handler = Callable[[Command, Forge], Answer]


def parse_commands(body: str) -> list[tuple[str, str]]:
    """Each verb and the rest of its line. A quoted command, or one in a code block, is none."""
    if marker_in(body) or not _COMMAND.search(body):
        return []
    found = (
        each
        for opening, token in pairwise(_BLOCKS.parse(_whole_words(storable(body))))
        if token.type == "inline" and token.level == 1 and "#" not in opening.markup
        for each in _COMMAND.finditer(token.content)
    )
    return [
        (each[1].lower() or "help", mask_message(each[2].strip(" \t\xa0:"))[:MAX_ARGUMENT])
        for each in islice(found, MAX_COMMANDS)
    ]


def _whole_words(body: str) -> str:
    """Cut inside a word, `reviewer` would become a command and half a secret go unmasked."""
    if len(body) <= MAX_COMMENT:
        return body
    return body[: max(body.rfind(space, 0, MAX_COMMENT + 1) for space in " \n") + 1]


def queue_commands(
    repository: Repository, number: int, comment: RemoteComment, *, said_at: datetime | None = None
) -> None:
    for index, (verb, argument) in enumerate(parse_commands(comment.body)):
        # A replayed webhook has a new id, but the comment keeps its own. GitHub numbers the
        # comments in threads apart from the others.
        name = f"{comment.id}{'t' * bool(comment.thread_id)}{f'.{index}' * bool(index)}"
        enqueue(
            "command",
            key=f"command:{repository.pk}:{name}",
            repository_id=repository.pk,
            number=number,
            comment_id=comment.id,
            author=comment.author,
            by_bot=comment.by_bot,
            verb=verb,
            argument=argument,
            in_thread=bool(comment.thread_id),
            said_at=said_at and said_at.isoformat(),
        )


def run_command(
    handlers: Mapping[str, Handler],
    lease: Lease,
    *,
    repository_id: int,
    verb: str,
    in_thread: bool = False,
    said_at: str | None = None,
    **said: Any,
) -> str:
    repository = Repository.objects.filter(pk=repository_id).first()
    if not (repository and repository.connection) or repository.effective_mode is Mode.OFF:
        return "Ignored: the repository is turned off or disconnected."
    when = datetime.fromisoformat(said_at) if said_at else lease.job.created_at
    command = Command(lease=lease, repository=repository, in_thread=in_thread, said_at=when, **said)
    with forge_of(repository.connection) as forge:
        answer = _carried_out(handlers, verb, command, forge)
        if repository.posts:
            _post(answer, command, forge)
    return answer.text


def _carried_out(
    handlers: Mapping[str, Handler], verb: str, command: Command, forge: Forge
) -> Answer:
    """A handler must be safe to repeat, as its answer may take several tries to post."""
    try:
        if not forge.can_write(command.repository.name, command.author):
            text = f"Nothing was done: commands take write access, which `{command.author}` lacks."
            return Answer(text, with_help=verb not in handlers, refuses=True)
        if verb in handlers:
            return handlers[verb](command, forge)
    except (ForgeRefused, BadInput) as refusal:
        return Answer(f"Nothing was done. {mask_message(str(refusal))[:MAX_ARGUMENT]}")
    unknown = f"There is no command `{verb}`. " * (verb != "help")
    return Answer(f"{unknown}People with write access can comment:", with_help=True)


def _post(answer: Answer, command: Command, forge: Forge) -> None:
    """Once, through retries. A refusal goes once to each person, or anyone could flood the page."""
    connection, name = command.repository.connection, command.repository.name
    subject = command.author.lower() if answer.refuses else command.key
    body = answer_body(keyed_digest("answer", subject)[:16], answer)
    comments = forge.comments(name, command.number)
    ours = (each for each in comments if connection and connection.is_our_account(each.author))
    if marker_in(body) not in (marker_in(comment.body) for comment in ours):
        command.lease.confirm()
        forge.post_comment(name, command.number, body)


def review_again(command: Command, forge: Forge) -> Answer:
    pull = command.repository.pulls.filter(number=command.number).first()
    if pull and (last := pull.latest_review) and (result := last.result):
        is_agent = command.by_bot or last.review_settings.is_agent(command.author)
        if is_agent and hides_a_blocker(pull, result):
            return Answer("Nothing was done: a blocker may be hidden, so a person has to ask.")
    queue = partial(review_pull, command.repository, command.number)
    once_for_key(command.repository, command.lease.job.key, "", queue)
    return Answer("A new review is queued.")
