"""A merge request: its versions, and what is written on it."""

import re
import time
from dataclasses import dataclass, field
from operator import attrgetter

from tests.support.github.accounts import ids
from tests.support.github.pulls import Pull
from tests.support.gitlab import events, readers
from tests.support.gitlab.notes import Discussion, Draft, Note
from tests.support.gitlab.versions import SHAS, Version

DRAFT = re.compile(r"\A\s*(?:(?:draft:|\[draft\]|\(draft\))\s*)+", re.IGNORECASE)
_TOUCH_SECONDS = 60


@dataclass(kw_only=True, eq=False)
class MergeRequest(Pull):
    """`number` is its `iid`, and `base_sha` the `start_sha` of its latest version."""

    unprepared_reads: int = 0
    merge_commit: str | None = None
    squash_commit: str | None = None
    ended_at: float | None = None
    head_pipeline: object = None
    versions: list = field(default_factory=list)
    discussions: list = field(default_factory=list)
    drafts: list = field(default_factory=list)

    __eq__ = object.__eq__

    @property
    def status(self):
        return "merged" if self.merged else "opened" if self.state == "open" else "closed"

    @property
    def ref(self):
        return f"refs/merge-requests/{self.number}/head"

    @property
    def notes(self):
        notes = (note for each in self.discussions for note in each.notes)
        return sorted(notes, key=attrgetter("id"))

    @property
    def threads_resolved(self):
        return all(each.resolved for each in self.discussions if each.threaded)

    def read_prepared(self):
        """Counts a read, and says whether the first diff has been made by now."""
        self.unprepared_reads -= 1
        return self.unprepared_reads < 0

    def add_version(self, user, sha):
        project = self.repository
        if self.source is project:
            project.git("update-ref", self.ref, sha)
        else:
            project.git("fetch", self.source.path, f"+{sha}:{self.ref}")
        self.head_sha, self.base_sha = sha, project.branches[self.base]
        fork_point = project.git("merge-base", self.base_sha, sha)
        latest = Version(
            project=project, base_sha=fork_point, start_sha=self.base_sha, head_sha=sha
        )
        placed = [each for each in self.discussions if each.position and self.is_current(each)]
        self.versions.append(latest)
        for each in placed:
            if moved := latest.follow(each.position):
                each.position = moved
            else:
                text = f"changed this line in version {len(self.versions)} of the diff"
                Note.add(each, author=user, body=text, system=True)

    def is_current(self, discussion):
        return self._version_of(discussion.position) is self.versions[-1]

    def can_place(self, position):
        version = self._version_of(position)
        recent = version is self.versions[-1] or self.repository.forge.takes_older_positions
        return bool(version and recent and version.has(position))

    def add_note(self, user, body, *, to=None, position=None, review_id=None, **traits):
        """Starts a discussion with those traits, or joins the one given."""
        discussion = to or Discussion(pull=self, **traits)
        if not to:
            self.discussions.append(discussion)
        discussion.threaded |= bool(to or position)
        if position:
            discussion.original_position = discussion.position = position
            if not self.is_current(discussion):
                discussion.position = self.versions[-1].follow(position) or position
        note = Note.add(discussion, author=user, body=body, review_id=review_id)
        self._touch_for_note()
        events.note(note, "create")
        return note

    def add_system_note(self, user, body):
        self.discussions.append(Discussion(pull=self))
        Note.add(self.discussions[-1], author=user, body=body, system=True)
        self._touch_for_note()

    def edit_note(self, user, note, body):
        if body != note.body:
            note.body, note.updated_by, note.updated_at = body, user, time.time()
            self._touch_for_note()
            events.note(note, "update")

    def delete_note(self, note):
        note.discussion.notes.remove(note)
        if not note.discussion.notes:
            self.discussions.remove(note.discussion)

    def resolve(self, user, discussion, resolved):
        if resolved == discussion.resolved:
            return
        firsts, now = self.repository.resolved, time.time()
        (firsts.add if resolved else firsts.discard)(discussion.notes[0].id)
        discussion.resolved_by, discussion.resolved_at = user, now
        for note in discussion.notes:
            note.updated_at = now
        if self.threads_resolved:
            self.add_system_note(user, "resolved all threads")
            events.merge_request(self, user, "update")

    def publish(self, user, drafts, keep=lambda body: body):
        """As one review, which is returned. A draft that makes no valid note is dropped."""
        review = readers.review(self, user, next(ids))
        self.reviews.append(review)
        for draft in drafts:
            if draft.placeable and (body := keep(draft.body)):
                place = {"to": draft.discussion, "position": draft.position}
                self.add_note(user, body, review_id=review["id"], threaded=True, **place)
                if draft.discussion:
                    self.resolve(user, draft.discussion, draft.resolves)
        return review

    def review(self, user, sent):
        """Someone's `comments`, each with a `path`, `line` and `body`, as on GitHub's stand-in."""
        drafts = [
            Draft(author=user, body=each["body"], position=self._at(each["path"], each["line"]))
            for each in sent["comments"]
        ]
        review = self.publish(user, drafts)
        self.repository.forge.webhooks.flush()
        return review, [readers.comment(n) for n in self.notes if n.review_id == review["id"]]

    def _at(self, path, line):
        latest = self.versions[-1]
        old_path = next(old for old, new in latest.files if new == path)
        place = {"old_path": old_path, "new_path": path, "old_line": None, "new_line": line}
        position = latest.follow(
            latest.refs | place | {"position_type": "text", "line_range": None}
        )
        assert position, f"{path} has no line {line}."
        return position

    def _version_of(self, position):
        refs = {name: position[name] for name in SHAS}
        return next((each for each in reversed(self.versions) if each.refs == refs), None)

    def _touch_for_note(self):
        """A note moves `updated_at` only if that is over a minute old."""
        if time.time() - self.updated_at > _TOUCH_SECONDS:
            self.touch()
