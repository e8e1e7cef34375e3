"""`/agnus …` in a comment."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice, pairwise
from typing import Any

from markdown_it import MarkdownIt

from agnus.config import ReviewSettings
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
from reviews.jobs.fetch import base_settings
from reviews.jobs.threads import Thread, only_acknowledges, thread_of
from reviews.models import StoredAnswer, StoredFinding
from reviews.publish.bodies import answer_body, marker_in
from reviews.publish.publisher import creating
from reviews.requests import once_for_key, review_pull, stored_pull

MAX_COMMENT = 10_000
MAX_ARGUMENT = 500
MAX_COMMANDS = 20  # in one comment

REPLY = "(reply)"  # stands for the verb of a comment that has none, and may answer a finding
# Their handlers decide who may use them. All others take write access.
TALK = (REPLY, "ask")

_COMMAND = re.compile(
    r"^[ \t\xa0]*(?ai:/agnus)(?![^\s:])[ \t\xa0:]*([\w-]{0,20})[\w-]*(.*)", re.MULTILINE
)
_BLOCKS = MarkdownIt().disable("inline")


@dataclass(frozen=True, kw_only=True)
class Command:
    lease: Lease
    repository: Repository
    number: int
    comment_id: str
    in_thread: bool  # as far as the webhook tells, which Gitea's does not
    author: str
    by_bot: bool
    argument: str
    said_at: datetime

    @property
    def key(self) -> str:
        """Names it among the repository's commands."""
        return self.lease.job.key.split(":", 2)[-1]

    def is_our_account(self, login: str) -> bool:
        connection = self.repository.connection
        return bool(connection and connection.is_our_account(login))

    def settings(self, forge: Forge) -> ReviewSettings:
        """Those of the pull request's latest review, or else its base branch's."""
        pull = self.repository.pulls.filter(number=self.number).first()
        if pull and pull.latest_review:
            return pull.latest_review.review_settings
        return base_settings(self.repository, forge.pull(self.repository.path, self.number), forge)

    def thread(self, forge: Forge) -> Thread | None:
        """The review thread that it was written in."""
        if not (self.in_thread or forge.numbers_comments_together):
            return None  # a comment in a thread may have the same id
        return thread_of(self.repository, self.number, self.comment_id, forge)


@dataclass(frozen=True)
class Answer:
    text: str
    findings: Sequence[StoredFinding] = ()  # to choose from
    with_help: bool = False
    refuses: bool = False  # for who the author is, which need not be said twice
    once_for: str = ""  # names what else it is said only once for
    given: StoredAnswer | None = None  # by the model; `text` follows it
    thread: Thread | None = None  # to post in, instead of the conversation


Handler = Callable[[Command, Forge], Answer | None]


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
    commands = parse_commands(comment.body)
    if not commands and _may_answer_a_finding(repository, number, comment):
        commands = [(REPLY, "")]
    for index, (verb, argument) in enumerate(commands):
        if verb in ("ask", "describe") and verb in dict(commands[:index]):
            continue  # the first is answered for the whole comment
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


def is_of_use(comment: RemoteComment) -> bool:
    """As far as the comment alone tells."""
    return bool(parse_commands(comment.body)) or _may_be_a_reply(comment)


def _may_be_a_reply(comment: RemoteComment) -> bool:
    is_bots = comment.by_bot or marker_in(comment.body)
    return comment.may_be_reply and not (is_bots or only_acknowledges(comment.body))


def _may_answer_a_finding(repository: Repository, number: int, comment: RemoteComment) -> bool:
    posted = repository.findings.filter(pull__number=number, comment__in=["attempted", "posted"])
    return _may_be_a_reply(comment) and posted.exists()


def run_command(
    handlers: Mapping[str, Handler],
    lease: Lease,
    *,
    repository_id: int,
    verb: str,
    comment_id: str,
    in_thread: bool = False,
    said_at: str | None = None,
    **said: Any,
) -> str:
    repository = Repository.objects.filter(pk=repository_id).first()
    if not (repository and repository.connection) or repository.effective_mode is Mode.OFF:
        return "Ignored: the repository is turned off or disconnected."
    when = datetime.fromisoformat(said_at) if said_at else lease.job.created_at
    said |= {"comment_id": str(comment_id), "in_thread": in_thread, "said_at": when}
    command = Command(lease=lease, repository=repository, **said)
    with forge_of(repository.connection) as forge:
        answer = _carried_out(handlers, verb, command, forge)
        if answer and repository.posts:
            _post(answer, command, forge)
    if answer and answer.given:
        return f"{answer.given.outcome.capitalize()}. {answer.text}".strip()
    return answer.text if answer else "It needed no answer."


def _carried_out(
    handlers: Mapping[str, Handler], verb: str, command: Command, forge: Forge
) -> Answer | None:
    """A handler must be safe to repeat, as its answer may take several tries to post."""
    if command.by_bot and verb not in handlers:
        return None
    try:
        if verb not in TALK and not forge.can_write(command.repository.path, command.author):
            text = f"Nothing was done: commands take write access, which `{command.author}` lacks."
            return Answer(text, with_help=verb not in handlers, refuses=True)
        if verb in handlers:
            return handlers[verb](command, forge)
    except (ForgeRefused, BadInput) as refusal:
        if verb == REPLY:  # which may have been meant for someone else
            raise
        return Answer(f"Nothing was done. {mask_message(str(refusal))[:MAX_ARGUMENT]}")
    unknown = f"There is no command `{verb}`. " * (verb != "help")
    return Answer(f"{unknown}People with write access can comment:", with_help=True)


def _post(answer: Answer, command: Command, forge: Forge) -> None:
    """Once, through retries. A refusal goes once to each person, or anyone could flood the page."""
    name, number, thread = command.repository.path, command.number, answer.thread
    subject = command.author.lower() if answer.refuses else answer.once_for or command.key
    sha = answer.given.head_sha if answer.given else ""
    line_url = partial(forge.line_url, name, sha)
    body = answer_body(keyed_digest("answer", subject)[:16], answer, line_url)

    def is_among(comments: Iterable[RemoteComment]) -> bool:
        ours = (each for each in comments if command.is_our_account(each.author))
        return marker_in(body) in (marker_in(comment.body) for comment in ours)

    if thread:
        # On some forges a reply is a review, and two of those at once would mix.
        command.lease.lock(stored_pull(command.repository, number).lock_name)
    in_threads = forge.review_comments(name, number) if thread else []
    if is_among([*in_threads, *forge.comments(name, number)]):
        return
    if thread:
        with suppress(ForgeRefused), creating(command.lease):
            forge.reply(name, number, thread.first, body, thread.line)
            return
    with creating(command.lease):
        forge.post_comment(name, number, body)


def review_again(command: Command, forge: Forge) -> Answer:
    pull = command.repository.pulls.filter(number=command.number).first()
    if pull and pull.paused_by:
        return Answer("Nothing was done: reviews are paused. Comment `/agnus resume`.")
    if pull and (last := pull.latest_review) and (result := last.result):
        is_agent = command.by_bot or last.review_settings.is_agent(command.author)
        if is_agent and hides_a_blocker(pull, result):
            return Answer("Nothing was done: a blocker may be hidden, so a person has to ask.")
    queue = partial(review_pull, command.repository, command.number)
    once_for_key(command.repository, command.lease.job.key, "", queue)
    return Answer("A new review is queued.")
