"""`agnus doctor --exercise`: one scratch pull request, from its opening to its fix."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import TypeVar

from agnus.errors import BadInput, TryLater
from agnus.forges import open_forge
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.forges.values import Credentials, ForgeKind, NewPull, RemoteComment, StatusState
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection, Mode, Repository
from reviews.core.report import Status
from reviews.jobs.commands import queue_commands
from reviews.models import Review
from reviews.publish.bodies import marker_in
from workers.doctor.checks import Check
from workers.doctor.scratch import FILE, ScratchBranches

WEBHOOK_SECONDS, REPLY_SECONDS, REVIEW_SECONDS, POLL_SECONDS = 30, 10, 300, 1

_TITLE = "Exercise Agnus"
_DESCRIPTION = "`agnus doctor --exercise` opened this, and will close it in a few minutes."
_QUESTION = "/agnus ask What happens when this line runs?"

T = TypeVar("T")


class _NotOnThisServerError(Exception):
    pass


def exercise(name: str, author_token: str) -> Iterator[Check]:
    repository = Repository.named(name)
    if not (connection := repository.connection):
        raise BadInput(f"{repository} is not connected to a forge.")
    if not repository.posts:
        mode = repository.effective_mode
        raise BadInput(f"{repository} is {mode}, so Agnus would post nothing. Make it advisory.")
    credentials = Credentials(
        kind=ForgeKind(connection.kind),
        base_url=connection.base_url,
        owner=connection.owner,
        token=author_token,
    )
    with (
        TemporaryDirectory() as folder,
        closing(open_forge(credentials)) as author,
        forge_of(connection) as forge,
    ):
        branches = ScratchBranches(Path(folder), author.remote(repository.path))
        yield from _Exercise(repository, connection, forge, author, branches).checks()


class _Exercise:
    def __init__(
        self,
        repository: Repository,
        connection: Connection,
        forge: Forge,
        author: Forge,
        branches: ScratchBranches,
    ) -> None:
        self._repository, self._connection, self._path = repository, connection, repository.path
        self._forge, self._author, self._branches = forge, author, branches
        self._number, self._sha = 0, ""

    def checks(self) -> Iterator[Check]:
        steps = {
            "author": self._sign_in,
            "open": self._open,
            "webhook": self._hear,
            "review": self._review,
            "reply": self._reply,
            "fix": self._fix,
            "resolve": self._resolve,
        }
        try:
            for subject, step in steps.items():
                yield (check := _checked(subject, step))
                if not check.passed:
                    break
        finally:  # after Ctrl-C too
            cleaned = self._branches.is_pushed and _checked("clean up", self._clean_up)
        if cleaned:
            yield cleaned

    def _sign_in(self) -> str:
        login = self._author.account()
        if self._connection.is_our_account(login):
            raise BadInput(f"AGNUS_AUTHOR_TOKEN is {login}'s, and Agnus never answers itself.")
        if not self._forge.can_write(self._path, login):
            raise BadInput(f"Agnus does not see that {login} may write to {self._path}.")
        return f"{login} may write to {self._path}."

    def _open(self) -> str:
        self._sha = self._branches.push_mistake()
        between = {"head": self._branches.head, "base": self._branches.base}
        new = NewPull(title=_TITLE, description=_DESCRIPTION, **between)
        self._number = self._author.open_pull(self._path, new).number
        return self._forge.pull_url(self._path, self._number)

    def _hear(self) -> str:
        advice = f"No webhook came. The forge must reach {self._connection.webhook_url}."
        _wait_for(self._latest_review, WEBHOOK_SECONDS, advice)
        return "the forge told Agnus of it."

    def _review(self) -> str:
        self._await_review()
        self._comment()
        where = (self._author.comments, self._author.review_texts)
        if not any(self._is_ours(c) for said in where for c in said(self._path, self._number)):
            raise BadInput("The forge shows no summary.")
        blocks = self._repository.effective_mode is Mode.BLOCKING
        state = self._expect(StatusState.FAILURE if blocks else StatusState.SUCCESS)
        return f"a comment on the line, a summary, and the status {state}."

    def _reply(self) -> str:
        first = self._comment()
        self._author.reply(self._path, self._number, first, _QUESTION, first.line)
        was_heard = self._hear_question()

        def answer() -> RemoteComment | None:
            said = [*self._in_threads(), *self._author.comments(self._path, self._number)]
            ours = filter(self._is_ours, said)
            return next((c for c in ours if (marker_in(c.body) or "").startswith("answer-")), None)

        given = _wait_for(answer, REVIEW_SECONDS, "A question in the thread got no answer.")
        if not given.thread_id:
            raise _NotOnThisServerError("answered in the conversation, but not in the thread.")
        if not was_heard:
            raise _NotOnThisServerError(
                "answered in the thread, once Agnus had looked for the question. This server sent "
                "no webhook for a reply by API."
            )
        return "a question in the thread was answered there."

    def _hear_question(self) -> bool:
        """Whether a webhook brought it. If none did, it is found as catching up would find it."""
        asked = self._repository.jobs.filter(name="command", arguments__number=self._number)
        with suppress(BadInput):
            return _wait_for(asked.exists, REPLY_SECONDS, "")
        for comment in self._in_threads():
            if comment.body.startswith(_QUESTION):
                queue_commands(self._repository, self._number, comment)
        return False

    def _fix(self) -> str:
        self._sha = self._branches.push_fix()
        _wait_for(self._latest_review, WEBHOOK_SECONDS, "No webhook told Agnus of a push.")
        self._await_review()
        if "**Resolved**" not in self._comment().body:
            raise BadInput("The comment of the fixed finding was not edited.")
        return f"the comment says so, and the status is {self._expect(StatusState.SUCCESS)}."

    def _resolve(self) -> str:
        first = self._comment().id
        threads = self._forge.recent_threads(self._path)
        if not any(each.resolved for each in threads if each.comments[0].id == first):
            raise _NotOnThisServerError(
                "this server, or our account's permissions, cannot resolve a thread."
            )
        return "the thread is resolved."

    def _clean_up(self) -> str:
        """What Agnus stored goes too, or it would learn from a made-up mistake."""
        pull = self._repository.pulls.filter(number=self._number)
        jobs = self._repository.jobs.unfinished().filter(arguments__number=self._number)
        try:
            if self._number:
                self._author.close_pull(self._path, self._number)
            self._branches.delete()
        except (ForgeRefused, TryLater) as error:
            names = f"{self._branches.head} and {self._branches.base}"
            raise BadInput(f"Delete the branches {names} yourself. {error}") from None
        finally:
            with suppress(BadInput):
                _wait_for(lambda: not (pull.filter(open=True) or jobs.all()), WEBHOOK_SECONDS, "")
            pull.delete()
        return "the pull request is closed, its branches are deleted, and Agnus has forgotten it."

    def _latest_review(self) -> Review | None:
        return self._repository.reviews.filter(
            pull__number=self._number, head_sha=self._sha
        ).first()

    def _await_review(self) -> None:
        def ended() -> Review | None:
            review = self._latest_review()
            return review if review and review.status in (Status.DONE, Status.FAILED) else None

        review = _wait_for(ended, REVIEW_SECONDS, "The review did not end. See Jobs in admin.")
        if review.verdict not in ("pass", "fail"):
            raise BadInput(f"The review ended {review.verdict or review.status}: {review.summary}")

    def _comment(self) -> RemoteComment:
        """Of the planted mistake, which comes before anything else on its line."""
        found = self._repository.findings.filter(pull__number=self._number, rule_id="F821").first()
        for each in filter(self._is_ours, self._in_threads()):
            if found and found.short_id in each.body.partition("\n")[0]:
                return each
        raise BadInput(f"The forge shows no comment on the undefined name in {FILE}.")

    def _expect(self, state: StatusState) -> StatusState:
        if (shown := self._author.status(self._path, self._sha)) is not state:
            raise BadInput(f"The status is {shown or 'missing'}, and should be {state}.")
        return state

    def _in_threads(self) -> list[RemoteComment]:
        return self._author.review_comments(self._path, self._number)

    def _is_ours(self, comment: RemoteComment) -> bool:
        return self._connection.is_our_account(comment.author)


def _checked(subject: str, step: Callable[[], str]) -> Check:
    try:
        return Check(subject=subject, passed=True, message=step())
    except _NotOnThisServerError as lack:
        return Check(subject=subject, passed=True, warning=True, message=str(lack))
    except (BadInput, ForgeRefused, TryLater) as problem:
        return Check(subject=subject, passed=False, message=str(problem))


def _wait_for(look: Callable[[], T | None], seconds: float, otherwise: str) -> T:
    give_up_at = monotonic() + seconds
    while not (found := look()):
        if monotonic() > give_up_at:
            raise BadInput(f"{otherwise} (Waited {seconds:g} s.)")
        sleep(POLL_SECONDS)
    return found
