"""The JSON objects of GitLab's API."""

import re

from agnus.forges import values
from agnus.forges.shapes import FullName, Id, Label, Moment, Number, Sha, ShaOrEmpty, Shape, Text

# Most answers do not say that an account is a bot, but GitLab names those of its tokens so.
_BOT = re.compile(r"(project|group)_\d+_bot\w*|service_account_\w+|GitLabDuo", re.IGNORECASE)


class User(Shape):
    id: int = 0
    username: Label
    email: Text | None = None
    bot: bool = False
    is_admin: bool = False

    @property
    def is_bot(self) -> bool:
        return self.bot or bool(_BOT.fullmatch(self.username))


class Member(Shape):
    access_level: int
    state: str = "active"


class Project(Shape):
    id: Id
    path_with_namespace: FullName
    visibility: str = "private"
    default_branch: Text | None = None

    def value(self) -> values.RemoteRepository:
        return values.RemoteRepository(
            name=self.path_with_namespace,
            forge_id=str(self.id),
            private=self.visibility != "public",
            default_branch=self.default_branch or "",
        )


class DiffRefs(Shape):
    base_sha: ShaOrEmpty | None = None
    start_sha: ShaOrEmpty | None = None
    head_sha: ShaOrEmpty | None = None


class Pipeline(Shape):
    id: Id
    project_id: Id | None = None
    sha: Sha
    ref: Text
    source: str = ""
    status: str = ""
    yaml_errors: str | None = None

    @property
    def ran_nothing(self) -> bool:
        return self.status == "skipped" or bool(self.yaml_errors)

    def value(self, number: int | None = None) -> values.Run | None:
        # Our own statuses make external ones, and a child pipeline is never the head.
        may_lead = self.source not in ("external", "parent_pipeline")
        if not (may_lead and self.status in ("pending", "running", "success")):
            return None
        if named := re.fullmatch(r"refs/merge-requests/(\d{1,9})/\w+", self.ref):
            number = number or int(named[1])
        # Once in each state: it may become the head pipeline only after it was first announced.
        return values.Run(id=f"{self.id}:{self.status}", sha=self.sha, number=number)


class Described(Shape):
    """What a merge request has both in the API and in a webhook."""

    iid: Number
    title: Text
    description: Text | None = None
    state: str
    source_branch: Text = ""
    target_branch: Label
    target_project_id: Id | None = None
    draft: bool = False
    work_in_progress: bool = False
    merge_commit_sha: ShaOrEmpty | None = None
    squash_commit_sha: ShaOrEmpty | None = None

    def as_pull(
        self, *, author: str, head_sha: str, labels: list[str], base_sha: str = ""
    ) -> values.RemotePull:
        merged = self.state == "merged"
        # A fast-forward makes no commit of its own.
        landed = self.merge_commit_sha or self.squash_commit_sha or head_sha
        return values.RemotePull(
            number=self.iid,
            title=self.title,
            description=self.description or "",
            author=author,
            head_sha=head_sha,
            head_ref=self.source_branch,
            labels=tuple(labels),
            base_ref=self.target_branch,
            base_sha=base_sha,
            draft=self.draft or self.work_in_progress,
            open=self.state in ("opened", "locked"),  # it is locked while it merges
            merged=merged,
            merge_commit=landed if merged else "",
            repository_id=str(self.target_project_id) if self.target_project_id else None,
        )


class MergeRequest(Described):
    sha: Sha
    author: User | None = None
    labels: list[Text] = []
    source_project_id: Id | None = None
    created_at: Moment
    updated_at: Moment
    user_notes_count: int = 1
    reviewers: list[User] | None = None
    # Lists lack these two.
    diff_refs: DiffRefs | None = None
    head_pipeline: Pipeline | None = None

    def value(self) -> values.RemotePull:
        return self.as_pull(
            author=self.author.username if self.author else "ghost",
            head_sha=self.sha,
            labels=self.labels,
            base_sha=(self.diff_refs.start_sha or "") if self.diff_refs else "",
        )


class Position(Shape):
    new_path: Text | None = None
    new_line: int | None = None


class Note(Shape):
    id: Id
    body: Text | None = None
    author: User
    created_at: Moment
    system: bool = False
    internal: bool = False
    confidential: bool | None = False
    position: Position | None = None
    resolved: bool | None = None

    @property
    def is_for_all(self) -> bool:
        """An answer to an internal note would show everyone what it said."""
        return not (self.system or self.internal or self.confidential)

    def value(self, first: "Note | None" = None) -> values.RemoteComment:
        """`first` opens its review thread."""
        position = (first and first.position) or Position()
        return values.RemoteComment(
            id=str(self.id),
            author=self.author.username,
            body=self.body or "",
            by_bot=self.author.is_bot,
            created_at=self.created_at,
            thread_id=str(first.id) if first else None,
            may_be_reply=bool(first) and first is not self,
            path=position.new_path or "",
            line=position.new_line or 0,
        )


class Discussion(Shape):
    id: Label
    notes: list[Note]

    @property
    def is_on_code(self) -> bool:
        return bool(self.notes and self.notes[0].position)

    def values(self) -> list[values.RemoteComment]:
        first = self.notes[0] if self.is_on_code else None
        return [note.value(first) for note in self.notes if note.is_for_all]


class Award(Shape):
    id: Id
    name: str
    user: User
    created_at: Moment


class Issue(Shape):
    title: Text
    description: Text | None = None
    confidential: bool


class Commit(Shape):
    committed_date: Moment
    parent_ids: list[str] = []
