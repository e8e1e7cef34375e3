"""Replies to findings, `/agnus ask` and `/agnus describe`: who gets an answer, and how many."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db import transaction

from agnus.diffs.text import storable
from agnus.forges.protocol import Forge
from agnus.forges.values import RemoteComment
from agnus.limits.buckets import Bucket, draw
from agnus.models import KeptReply
from agnus.redaction.digests import keyed_digest
from agnus.redaction.secrets import mask_message
from agnus.repositories.settings import config_for
from reviews.core.finding import Source
from reviews.core.talk import Message, Outcome, Question, Response
from reviews.jobs.commands import MAX_COMMENT, Answer, Command
from reviews.jobs.consult import NO_MODEL, consult
from reviews.jobs.threads import Thread, addressee, own_words
from reviews.models import PullRequest, StoredAnswer, StoredFinding
from reviews.models.answer import MAX_SAID
from reviews.publish.bodies import marker_in
from reviews.requests import stored_pull

# Comments that go to the model, whether or not it answers.
MOST_IN_A_THREAD, MOST_IN_A_CONVERSATION, MOST_OF_A_PERSON_AN_HOUR = 10, 30, 30
MAX_COMMENTS_READ, MAX_MESSAGES = 100, 12

# Records what an answer teaches, given the address of the comment. Returns what to say of that.
Learn = Callable[[StoredAnswer, str], str]

_ASK = re.compile(r"(?im)^[ \t]*/agnus[ \t:]+ask\b[ \t:]*")
_HIDDEN = re.compile(r"<!-- [\w:-]+ -->")


def answer_comment(learn: Learn, command: Command, forge: Forge, *, asked: bool) -> Answer | None:
    """`asked` tells `/agnus ask` from a plain reply, which may be meant for someone else."""
    if not (pull := _listening(command, forge, asked=asked)):
        return None
    thread = command.thread(forge)
    if not (asked or (thread and thread.findings)):
        return None
    given = pull.answers.filter(pk=_answer_id(command)).first()
    if not given:
        outcome = _first_try(command, forge, pull, thread, asked=asked)
        if not isinstance(outcome, StoredAnswer):
            return outcome
        given = outcome
    place = command.repository.path, command.number, command.comment_id
    return _to_post(given, thread, learn(given, forge.comment_url(*place, bool(thread))), asked)


def _first_try(
    command: Command, forge: Forge, pull: PullRequest, thread: Thread | None, *, asked: bool
) -> StoredAnswer | Answer | None:
    """The model's answer, or else a refusal or nothing."""
    repository, author = command.repository, command.author
    can_write = cache(partial(forge.can_write, repository.path))
    if not (repository.private or can_write(author)):
        refusal = f"Nothing was done: that takes write access, which `{author}` lacks."
        return Answer(refusal, refuses=True) if asked else None
    comments = thread.comments if thread else forge.comments(repository.path, command.number)
    body = next((c.body for c in comments if c.id == command.comment_id), command.argument)
    if not (text := _masked(_ASK.sub("", body)).strip()):
        return Answer("Ask a question: `/agnus ask QUESTION`.", thread=thread)
    known = {each.author.lower() for each in comments} | {pull.author.lower()}
    to = None if asked else addressee(text, command.is_our_account)
    if to and (to.lower() in known or can_write(to)):  # else it may be a decorator
        return None
    if past_a_limit := _past_a_limit(command, pull, thread):
        return past_a_limit
    messages = _messages(command, comments, can_write, command.settings(forge).is_agent)
    messages.append(Message(author=author, text=text, is_asking=True))
    question = replace(_question(pull, thread, messages, _answer_id(command)), asked=asked)
    head, response = consult(
        command, pull, forge, _answer_id(command), lambda talk: talk.answer(question)
    )
    given = StoredAnswer(
        pk=_answer_id(command),
        pull=pull,
        head_sha=head,
        thread_id=thread.first.id if thread else "",
        finding=_meant(thread.findings if thread else (), response),
        author=author,
        may_teach=can_write(author),
        said=own_words(text)[:MAX_SAID],
    )
    _store(command, given, _ruled(given, response, asked=asked))
    return given


def describe(command: Command, forge: Forge) -> Answer | None:
    if not (pull := _listening(command, forge, asked=True)):
        return None
    answer_id = _answer_id(command)
    if not (given := pull.answers.filter(pk=answer_id).first()):
        if refusal := _past_a_limit(command, pull, None):
            return refusal
        head, response = consult(
            command, pull, forge, answer_id, lambda talk: talk.describe(answer_id.hex)
        )
        given = StoredAnswer(
            pk=answer_id, pull=pull, head_sha=head, author=command.author, may_teach=False
        )
        _store(command, given, response)
    return _to_post(given, None, "", asked=True)


def _listening(command: Command, forge: Forge, *, asked: bool) -> PullRequest | None:
    """The pull request, unless this comment is one that is never answered."""
    if command.by_bot or command.is_our_account(command.author) or not command.repository.posts:
        return None
    settings = command.settings(forge)
    if settings.is_agent(command.author) or not (asked or settings.answer_replies):
        return None
    return stored_pull(command.repository, command.number)


def _answer_id(command: Command) -> UUID:
    return uuid5(NAMESPACE_URL, command.lease.job.key)


def _past_a_limit(command: Command, pull: PullRequest, thread: Thread | None) -> Answer | None:
    if not config_for(None).endpoints:
        return None
    # Held until the answer is stored, so that comments at once cannot all find room.
    command.lease.lock(f"answers:{pull.pk}")
    first = thread.first.id if thread else ""
    most = MOST_IN_A_THREAD if thread else MOST_IN_A_CONVERSATION
    if pull.answers.filter(thread_id=first).count() >= most:
        text = f"Agnus has read {most} comments here, which is its limit. It will not answer more."
        return Answer(text, once_for=f"limit of {first}", thread=thread)
    job, person = (
        command.lease.job,
        f"{command.repository.organisation_id} {command.author.lower()}",
    )
    is_retry = job.failures or job.postponements or job.lost_leases  # it has had its turn
    turns = Bucket(size=MOST_OF_A_PERSON_AN_HOUR, seconds=3600)
    if not is_retry and draw(f"answers to {keyed_digest('person', person)}", [turns]):
        most = MOST_OF_A_PERSON_AN_HOUR
        text = f"`{command.author}` has had {most} answers in an hour. Please ask again later."
        hour = f"{command.said_at:%F %H}"
        return Answer(text, once_for=f"limit of {command.author} at {hour}", thread=thread)
    return None


def _messages(
    command: Command,
    comments: Sequence[RemoteComment],
    can_write: Callable[[str], bool],
    is_agent: Callable[[str], bool],
) -> list[Message]:
    """The last few. Those who get no answer are not heard either, so they cannot sway one."""
    messages = []
    for comment in comments[-MAX_COMMENTS_READ:]:
        author, text = comment.author, _HIDDEN.sub("", comment.body).strip()
        if comment.id == command.comment_id:
            continue
        if command.is_our_account(author):
            if (marker_in(comment.body) or "").startswith("answer-"):
                messages.append(Message(author=author, text=_masked(text), is_ours=True))
        elif comment.by_bot or is_agent(author):
            continue
        elif command.repository.private or can_write(author):
            messages.append(Message(author=author, text=_masked(text)))
    return messages[-MAX_MESSAGES:]


def _question(
    pull: PullRequest, thread: Thread | None, messages: Sequence[Message], answer_id: UUID
) -> Question:
    here = thread.findings if thread else ()
    others = pull.findings.filter(state=StoredFinding.State.OPEN, dismissed_by="")
    return Question(
        identity=answer_id.hex,
        messages=messages,
        findings=[row.finding for row in here],
        others=[row.finding for row in others.order_by("created_at") if not here],
        path=thread.first.path if thread else "",
        line=thread.first.line if thread else 0,
    )


def _masked(text: str) -> str:
    return mask_message(storable(text[:MAX_COMMENT]))


def _meant(findings: Sequence[StoredFinding], response: Response) -> StoredFinding | None:
    """Only ever one of the thread's own, whatever the model names."""
    named = [row for row in findings if row.short_id == response.finding[:7]]
    candidates = named or findings
    return candidates[0] if len(candidates) == 1 else None


def _ruled(given: StoredAnswer, response: Response, *, asked: bool) -> Response:
    """The model says who is right. What follows from that is decided here."""
    outcome, row = response.outcome, given.finding
    if outcome not in (Outcome.WITHDRAWN, Outcome.HELD):
        return response
    if not row:
        return replace(response, outcome=Outcome.ANSWERED)
    is_open = row.standing == row.State.OPEN
    # The model never sees a secret's value, so it cannot tell that it is none.
    may_withdraw = is_open and given.may_teach and row.source != Source.SCANNER
    if outcome is Outcome.WITHDRAWN:
        outcome = outcome if may_withdraw else Outcome.AGREED
    elif not asked and (not is_open or row.answers.filter(outcome=Outcome.HELD).exists()):
        outcome = Outcome.NOTED
    return replace(response, outcome=outcome)


@transaction.atomic
def _store(command: Command, given: StoredAnswer, response: Response) -> None:
    command.lease.confirm()
    given.outcome, given.response = response.outcome, response
    given.save()
    KeptReply.objects.filter(review_id=given.pk).delete()


def _to_post(
    given: StoredAnswer, thread: Thread | None, learned: str, asked: bool
) -> Answer | None:
    if given.outcome == Outcome.FAILED:
        if given.response.text == NO_MODEL and not asked:
            return None
        # A reply may not have been meant for us, so a thread is told of a failure once.
        once_for = "" if asked else f"failure in {given.thread_id}"
        text = f"Agnus could not answer. {given.response.text}"
        return Answer(text, once_for=once_for, thread=thread)
    if given.outcome in (Outcome.SILENT, Outcome.NOTED):
        text = learned or ("Agnus has nothing to add." if asked else "")
        return Answer(text, thread=thread) if text else None
    return Answer(f"{_what_follows(given)}\n\n{learned}".strip(), given=given, thread=thread)


def _what_follows(given: StoredAnswer) -> str:
    if given.outcome == Outcome.WITHDRAWN:
        return "**This finding is withdrawn**."
    if not ((row := given.finding) and row.standing == row.State.OPEN):
        return ""
    dismiss = f"`/agnus dismiss {row.short_id} REASON`"
    return {
        Outcome.AGREED: f"The finding stays until a person with write access comments {dismiss}.",
        Outcome.HELD: f"The finding stands. To overrule it, comment {dismiss}.",
    }.get(Outcome(given.outcome), "")
