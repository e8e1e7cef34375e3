"""What people teach in their own words: reasons, conventions and `/agnus remember`."""

import re
from collections.abc import Iterable

from django.db import transaction

from agnus.forges.protocol import Forge
from agnus.jobs import enqueue
from agnus.redaction import tags_in
from agnus.vocabulary import DataTag
from feedback.models import AnalysisType, Proposal, Signal
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, Quote, propose
from feedback.signals.record import add_reason, as_reason, record_signal
from reviews.core.talk import OBJECTIONS, Outcome
from reviews.jobs.commands import MAX_ARGUMENT, Answer, Command
from reviews.models import PullRequest, StoredAnswer
from reviews.requests import stored_pull
from rules.values import MAX_STATEMENT, RuleContent, inheriting


def learn_from_answer(given: StoredAnswer, url: str) -> str:
    """Safe to repeat. Returns what the reply should say of it."""
    if not given.may_teach:
        return ""
    if given.finding and given.outcome == Outcome.WITHDRAWN:
        record_signal(
            given.finding,
            Signal.Value.REJECTED,
            source=Signal.Source.THREAD,
            authority=Signal.Authority.WRITER,
            voter=given.author,
            reason=as_reason(given.said),
            key=given.pk.hex,
        )
    if given.finding and given.outcome in OBJECTIONS:
        add_reason(given.finding, given.author, as_reason(given.said))
    if not (statement := given.response.convention):
        return ""
    quote = Quote(source=f"{given.author} on #{given.pull.number}", text=given.said, url=url)
    return _proposed(given.pull, statement, quote, given.response.tags)


def remember(command: Command, forge: Forge) -> Answer:
    pull, author = stored_pull(command.repository, command.number), command.author
    if command.by_bot or command.settings(forge).is_agent(author):
        return Answer(f"Nothing was proposed: `{author}` is a bot or an agent.", refuses=True)
    if not command.argument:
        return Answer("Nothing was proposed. Say what to remember: `/agnus remember TEXT`.")
    if len(command.argument) >= MAX_ARGUMENT:  # it has been cut
        return Answer(f"Nothing was proposed. Say it in under {MAX_ARGUMENT} characters.")
    thread = command.thread(forge)
    url = forge.comment_url(command.repository.path, pull.number, command.comment_id, bool(thread))
    quote = Quote(source=f"{author} on #{pull.number}", text=command.argument, url=url)
    return Answer(
        _proposed(pull, command.argument, quote, tags_in(command.argument)), thread=thread
    )


@transaction.atomic
def _proposed(pull: PullRequest, statement: str, quote: Quote, tags: Iterable[DataTag]) -> str:
    ground = Ground.of(pull.repository)
    if known := next((r for r in ground.rules() if _words(r.statement) == _words(statement)), None):
        return f"The rule `{known.pk}` says that already."
    content = inheriting(RuleContent(statement=statement[:MAX_STATEMENT]), frozenset(tags))
    explanation = "A person with write access said so on a pull request."
    draft = Draft(type=AnalysisType.NEW_RULE, content=content, explanation=explanation)
    proposal = propose(ground, draft, Evidence(quotes=[quote]))
    if proposal.status == Proposal.Status.DISMISSED:
        return f"A curator has dismissed this rule: {proposal.content.statement}"
    enqueue("backtest")
    return f"This is proposed as a rule, and waits for a curator: {proposal.content.statement}"


def _words(statement: str) -> list[str]:
    """In their order: the same words in another may say the opposite."""
    return re.findall(r"\w+", statement.lower())
