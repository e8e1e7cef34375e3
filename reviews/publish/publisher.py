"""Brings the forge in line with what is stored. The caller holds the pull request's lock."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from django.conf import settings

from agnus.errors import RateLimited, TryLater
from agnus.forges.protocol import Forge, ForgeRefused, NotOnForge
from agnus.forges.values import InlineComment, RemoteComment
from agnus.jobs import Lease
from reviews.core.finding import by_importance
from reviews.core.result import Result
from reviews.learning import FeedbackLinks
from reviews.models import PullRequest, Review, StoredFinding
from reviews.publish import bodies
from reviews.publish.after_restore import may_have_unknown_comments
from reviews.publish.status import show_verdict

logger = logging.getLogger(__name__)

# Blockers past this are listed in the summary: a forge times out on a larger review.
MAX_INLINE_COMMENTS = 50
# From a job's third failure on, its own backoff is long enough for a write to land.
QUICK_RETRIES = 2

State, Comment = StoredFinding.State, StoredFinding.Comment


@dataclass(frozen=True, kw_only=True)
class Publisher:
    lease: Lease
    forge: Forge
    pull: PullRequest
    review: Review
    links: FeedbackLinks
    # Raises if a force-push has taken our commit out of the pull request, which explains a refusal.
    confirm_head: Callable[[], object] = lambda: None

    def publish(self, result: Result) -> TryLater | None:
        """Returns a passing fault that kept something other than the status from the forge."""
        rows = list(self.pull.findings.exclude(state=State.SUPPRESSED))
        look_first = may_have_unknown_comments(self.pull)
        faults: list[TryLater] = []
        summary = partial(
            bodies.summary_body, self.review, result, rows, self.links, self._line_url
        )
        is_first = self.forge.edits_review_texts and not (look_first or self.pull.summary_attempted)
        has_summary = False
        with self._going_on(faults, worth_a_retry=True):
            taken = self._taken_places(rows, look_first=look_first)
            has_summary = self._post_comments(rows, taken, summary if is_first else None)
        if not has_summary:
            with self._going_on(faults, worth_a_retry=True):
                self._post_summary(summary(), look_first=look_first or (is_first and bool(faults)))
        self.pull.findings.filter(state=State.OPEN, shown=False).update(shown=True)
        changed = [r for r in rows if r.comment == Comment.POSTED and r.comment_shows != r.standing]
        with self._going_on(faults):
            self._edit_comments(changed)
        self.lease.confirm()
        show_verdict(self.review, self.forge, result)
        if not faults:
            with self._going_on(faults):
                self._resolve_threads(changed)
        return faults[0] if faults else None

    @contextmanager
    def _going_on(self, faults: list[TryLater], *, worth_a_retry: bool = False) -> Iterator[None]:
        """One step's fault must not cost the steps after it."""
        try:
            yield
        except ForgeRefused as refusal:
            logger.warning("%s: %s", self.pull, refusal)
            self.confirm_head()
        except TryLater as fault:
            is_early = self.lease.job.failures < QUICK_RETRIES
            if worth_a_retry and (is_early or isinstance(fault, RateLimited)):
                raise
            faults.append(fault)

    def _taken_places(self, rows: Sequence[StoredFinding], *, look_first: bool) -> set[str]:
        posted = (row for row in rows if row.comment == Comment.POSTED)
        unknown = any(row.comment_shows != row.standing and not row.comment_id for row in posted)
        unsure = (Comment.ATTEMPTED, Comment.DUE) if look_first else (Comment.ATTEMPTED,)
        return self._reconcile(rows) if unknown or any(r.comment in unsure for r in rows) else set()

    @property
    def _repository(self) -> str:
        return self.review.repository.path

    def _ours(self, comments: Iterable[RemoteComment]) -> dict[str | None, RemoteComment]:
        """Comments by marker. Anyone can copy a marker, so only our own account's count."""
        connection = self.review.repository.connection
        return {
            bodies.marker_in(comment.body): comment
            for comment in comments
            if connection and connection.is_our_account(comment.author)
        }

    def _reconcile(self, rows: Sequence[StoredFinding]) -> set[str]:
        """Learn which comments the forge has, and under which ids.

        Returns the last lines of those whose findings were lost in a restore: see `_place_tag`.
        """
        self.lease.confirm()
        if any(row.comment == Comment.ATTEMPTED for row in rows):
            self.forge.discard_pending_review(self._repository, self.pull.number)
        ours = self._ours(self.forge.review_comments(self._repository, self.pull.number))
        for row in rows:
            if found := ours.pop(str(row.pk), None):
                row.comment, row.comment_id, row.shown = Comment.POSTED, found.id, True
            elif row.comment == Comment.ATTEMPTED:
                row.comment = Comment.DUE
        StoredFinding.objects.bulk_update(rows, ["comment", "comment_id", "shown"], batch_size=500)
        return {comment.body.rstrip().rpartition("\n")[2] for comment in ours.values()}

    def _line_url(self, path: str, line: int) -> str:
        return self.forge.line_url(self._repository, self.review.head_sha, path, line)

    def _comment_body(self, row: StoredFinding, *, suggestions: bool) -> str:
        mode = self.review.repository.effective_mode
        body = bodies.comment_body(
            row, self.links, self._line_url, suggestions=suggestions, mode=mode
        )
        return body if row.state == State.RESOLVED else f"{body}\n\n{_place_tag(row)}"

    def _post_comments(
        self, rows: Sequence[StoredFinding], taken: set[str], summary: Callable[[], str] | None
    ) -> bool:
        """Whether the summary went out with them. Its id is then looked up when it is needed."""
        due = [row for row in rows if (row.standing, row.comment) == (State.OPEN, Comment.DUE)]
        due = sorted((row for row in due if row.inline), key=lambda row: by_importance(row.finding))
        _mark(due[MAX_INLINE_COMMENTS:], Comment.NONE)
        _mark([row for row in due if _place_tag(row) in taken], Comment.NONE)
        if not (due := [row for row in due if row.comment == Comment.DUE]):
            return False
        suggestions = self.forge.supports_suggestions
        comments = [
            InlineComment(
                path=row.file,
                line=row.line,
                end_line=row.end_line,
                body=self._comment_body(row, suggestions=suggestions),
            )
            for row in due
        ]
        body = bodies.review_body(self.review, len(due))
        if summary:
            for row in due:  # as it will be true if the summary is seen
                row.comment = Comment.POSTED
            body = summary()
            self._remember_summary(None)
        _mark(due, Comment.ATTEMPTED)
        try:
            with creating(self.lease):
                left_out = self.forge.post_review(
                    self._repository, self.pull.number, self.review.head_sha, body, comments
                )
        except ForgeRefused as error:
            # It cut its hunks otherwise than git did, or the account has a draft review open.
            logger.warning("%s: findings go into the summary: %s", self.pull, error)
            self.confirm_head()
            _mark(due, Comment.NONE)
            return False
        pairs = list(zip(due, comments, strict=True))
        _mark([row for row, comment in pairs if comment in left_out], Comment.NONE)
        _mark([row for row, comment in pairs if comment not in left_out], Comment.POSTED)
        return summary is not None

    def _edit_comments(self, rows: Sequence[StoredFinding]) -> None:
        # With no id after looking, or with a 404, someone has deleted the comment.
        for row in rows:
            if row.comment_id:
                # The comment stays on its old lines, which a suggestion may no longer fit.
                body = self._comment_body(row, suggestions=False)
                self.lease.confirm()
                with suppress(NotOnForge):
                    place = self._repository, self.pull.number, row.comment_id
                    self.forge.edit_review_comment(*place, body)

    def _resolve_threads(self, rows: Sequence[StoredFinding]) -> None:
        for row in rows:
            if row.comment_id:
                self.lease.confirm()
                with suppress(ForgeRefused):
                    place = self._repository, self.pull.number, row.comment_id
                    self.forge.set_thread_resolved(*place, row.standing != State.OPEN)
            row.comment_shows = row.standing
            row.save(update_fields=["comment_shows"])

    def _post_summary(self, body: str, *, look_first: bool) -> None:
        pull = self.pull
        if look_first:
            self.lease.confirm()
            where = (self.forge.review_texts, self.forge.comments)
            ours = (self._ours(listed(self._repository, pull.number)) for listed in where)
            found = next(filter(None, (each.get(bodies.SUMMARY) for each in ours)), None)
            self._remember_summary(found.id if found else None)
        if pull.summary_comment_id:
            self.lease.confirm()
            with suppress(NotOnForge):
                place = self._repository, pull.number, pull.summary_comment_id
                return self.forge.edit_comment(*place, body)
        self._remember_summary(None)
        with creating(self.lease):
            comment_id = self.forge.post_comment(self._repository, pull.number, body)
        return self._remember_summary(comment_id)

    def _remember_summary(self, comment_id: str | None) -> None:
        self.pull.summary_attempted, self.pull.summary_comment_id = True, comment_id
        self.pull.save(update_fields=["summary_attempted", "summary_comment_id"])


@contextmanager
def creating(lease: Lease) -> Iterator[None]:
    """A forge may finish a write after its gateway, or we, gave up on it.

    A quick retry would not find it yet. So it gets the time that a dead worker's write gets.
    """
    lease.confirm()
    try:
        yield
    except TryLater as error:
        if error.retry_after is None and lease.job.failures < QUICK_RETRIES:
            error.retry_after = settings.JOB_LEASE_SECONDS
        raise


def _place_tag(row: StoredFinding) -> str:
    """Ends a standing comment. A digest, since a file's name could close the HTML comment."""
    place = f"{row.file}:{row.line}"
    return f"<!-- agnus-place:{sha256(place.encode()).hexdigest()[:16]} -->"


def _mark(rows: Sequence[StoredFinding], comment: str) -> None:
    for row in rows:
        row.comment = comment
    # At once, since the rest of the review may still fail.
    seen = {"shown": True} if comment == Comment.POSTED else {}
    StoredFinding.objects.filter(pk__in=[row.pk for row in rows]).update(comment=comment, **seen)
