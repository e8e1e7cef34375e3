"""The JSON objects that the forges have in common, in API answers and in webhooks alike."""

from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from agnus.forges import values
from agnus.vocabulary import MAX_PATH, REPOSITORY_PATH

# Validation context for API answers: one comment with a NUL must not make a whole list unreadable.
REPLACE_NUL = "replace NUL"
_GITEA_ACTIONS_USER = -2


def _storable(text: str, info: ValidationInfo) -> str:
    if "\0" in text and info.context != REPLACE_NUL:
        raise ValueError("holds a NUL character")
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _no_dot_segments(name: str) -> str:
    if {".", ".."} & set(name.split("/")):
        raise ValueError("is not a repository name")
    return name


Text = Annotated[str, AfterValidator(_storable)]
Id = Annotated[int, Field(gt=0, lt=2**63)]
Number = Annotated[int, Field(gt=0, lt=2**31)]
Sha = Annotated[str, Field(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})$")]
ShaOrEmpty = Annotated[str, Field(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})?$")]
Label = Annotated[str, Field(pattern=r"^[^\x00-\x20\x7f]+$", max_length=255)]
Moment = Annotated[
    AwareDatetime, Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]
FullName = Annotated[
    str,
    Field(pattern=rf"^{REPOSITORY_PATH}$", max_length=MAX_PATH),
    AfterValidator(_no_dot_segments),
]


def first_fault(error: ValidationError) -> str:
    """Where and what, without the input itself."""
    fault = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)


class Created(Shape):
    id: Id


class Numbered(Shape):
    number: Number


class User(Shape):
    login: Label
    id: int = 0
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.id == _GITEA_ACTIONS_USER


class Authored(Shape):
    user: User | None  # null once the account is deleted

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"

    @property
    def by_bot(self) -> bool:
        return self.user is not None and self.user.is_bot


class Repository(Shape):
    id: Id
    full_name: FullName
    private: bool
    default_branch: Text | None = None

    def value(self) -> values.RemoteRepository:
        return values.RemoteRepository(
            name=self.full_name,
            forge_id=str(self.id),
            private=self.private,
            default_branch=self.default_branch or "",
        )


class _Rights(Shape):
    pull: bool


class OwnRepository(Shape):
    id: Id
    permissions: _Rights


class Profile(User):
    id: Id
    email: Text | None = None


class Named(Shape):
    name: Text


class Head(Shape):
    sha: Sha


class _Branch(Head):
    ref: Text = ""


class Base(Shape):
    repo: Created | None = None
    ref: Label
    sha: ShaOrEmpty


class Pull(Authored):
    number: Number
    title: Text
    body: Text | None = None
    state: Annotated[str, Field(pattern="^(?:open|closed)$")]
    head: _Branch
    base: Base
    labels: list[Named] | None = None
    draft: bool = False
    merged: bool = False
    # Gitea leaves `base.sha` empty once the base branch is deleted.
    merge_base: ShaOrEmpty = ""
    merge_commit_sha: ShaOrEmpty | None = None  # before the merge, GitHub names a trial one

    @model_validator(mode="after")
    def _has_a_base(self) -> Self:
        if not (self.base.sha or self.merge_base):
            raise ValueError("base.sha is empty")
        return self

    def value(self) -> values.RemotePull:
        return values.RemotePull(
            number=self.number,
            title=self.title,
            description=self.body or "",
            author=self.author,
            head_sha=self.head.sha,
            head_ref=self.head.ref,
            labels=tuple(each.name for each in self.labels or ()),
            base_ref=self.base.ref,
            base_sha=self.base.sha or self.merge_base,
            draft=self.draft,
            open=self.state == "open",
            merged=self.merged,
            merge_commit=(self.merge_commit_sha or "") if self.merged else "",
            repository_id=str(self.base.repo.id) if self.base.repo else None,
        )


class ListedPull(Pull):
    created_at: Moment
    updated_at: Moment
    merged_at: Moment | None = None  # GitHub's lists have no `merged`

    def listed(self) -> values.ListedPull:
        merged = self.merged or self.merged_at is not None
        pull = self.model_copy(update={"merged": merged}).value()
        return values.ListedPull(pull=pull, opened_at=self.created_at, updated_at=self.updated_at)


class Issue(Shape):
    title: Text
    body: Text | None = None
    html_url: str
    pull_request: Shape | None = None


class _Signature(Shape):
    date: Moment


class _GitCommit(Shape):
    committer: _Signature


class Commit(Shape):
    commit: _GitCommit


class ReactionCounts(Shape):
    up: int = Field(alias="+1")
    down: int = Field(alias="-1")


class Comment(Authored):
    id: Id
    body: Text | None = None
    created_at: Moment | None = None
    in_reply_to_id: Id | None = None
    reactions: ReactionCounts | None = None
    path: Text = ""
    line: int | None = None

    def value(self, thread_id: int | None = None) -> values.RemoteComment:
        counts = self.reactions
        return values.RemoteComment(
            id=str(self.id),
            author=self.author,
            body=self.body or "",
            by_bot=self.by_bot,
            created_at=self.created_at,
            thread_id=str(thread_id) if thread_id else None,
            may_have_reactions=counts is None or counts.up + counts.down > 0,
            may_be_reply=self.in_reply_to_id is not None,
            path=self.path,
            line=self.line or 0,
        )


class PlacedComment(Comment):
    """In a list of a whole repository's comments."""

    issue_url: str = ""
    pull_request_url: str = ""

    @property
    def number(self) -> int:
        last = (self.pull_request_url or self.issue_url).rpartition("/")[2]
        return int(last) if last.isdecimal() else 0


class Reaction(Authored):
    id: int = 0  # Gitea sends none
    content: str
    created_at: Moment

    @property
    def is_thumb(self) -> bool:
        return self.content in ("+1", "-1")

    def value(self, reaction_id: int) -> values.Reaction:
        return values.Reaction(
            id=str(reaction_id),
            author=self.author,
            approves=self.content == "+1",
            created_at=self.created_at,
            by_bot=self.by_bot,
        )


class HookConfig(Shape):
    url: str = ""


class Hook(Shape):
    id: Id
    config: HookConfig
    active: bool = True


class Permission(Shape):
    permission: str

    @property
    def can_write(self) -> bool:
        return self.permission in ("write", "admin", "owner")


class Status(Shape):
    id: Id
    context: Text
    state: Text = Field(validation_alias=AliasChoices("state", "status"))
