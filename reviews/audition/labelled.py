"""Cases from a file of labelled pull requests."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from agnus.config import ReviewSettings
from agnus.errors import BadInput
from agnus.git.changes import open_change
from agnus.git.process import Git, GitFailed
from agnus.git.worktree import Worktree
from agnus.vocabulary import counted
from reviews.audition.cases import Bug, Case, Casebook, NoCase, Place, changed_lines
from reviews.audition.history import local_git
from reviews.pipeline.analyse.selection import select_files

_Sha = Annotated[str, StringConstraints(pattern=r"^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$")]


class _Label(BaseModel):
    file: str
    line: int | None = Field(default=None, ge=0)
    description: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Pull(BaseModel):
    repository: str
    pr_number: int
    base: _Sha
    head: _Sha
    correct: list[_Label]


def read_cases(file: Path, worktree: Worktree, settings: ReviewSettings, limit: int) -> Casebook:
    git, book = local_git(worktree), Casebook()
    missing: defaultdict[str, list[_Pull]] = defaultdict(list)
    for pull in list(_pulls(file)):
        if len(book.cases) == limit:
            book.passed_over["past the limit"] += 1
        elif not (_holds(git, pull.base) and _holds(git, pull.head)):
            missing[pull.repository].append(pull)
        else:
            try:
                book.cases.append(_case(git, pull, settings))
            except (NoCase, GitFailed, BadInput) as reason:
                book.passed_over["unreadable"] += 1
                book.notes.append(f"#{pull.pr_number} cannot be read: {reason}")
    for repository, pulls in missing.items():
        these = f"{counted(len(pulls), 'pull request')} of {repository}"
        if worktree.name and worktree.name.lower() != repository.lower():
            book.passed_over["of another repository"] += len(pulls)
            book.notes.append(f"This is {worktree.name}. For {these}, run in a clone of that.")
        else:
            book.passed_over["commits are not in this clone"] += len(pulls)
            shas = " ".join(dict.fromkeys(sha for pull in pulls for sha in (pull.base, pull.head)))
            book.notes.append(f"This clone lacks {these}. Run `git fetch origin {shas}`.")
    return book


def _pulls(file: Path) -> Iterator[_Pull]:
    try:
        lines = file.read_bytes().decode("utf-8-sig", "surrogateescape").split("\n")
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}.") from error
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                yield _Pull.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            is_sha = first["type"] == "string_pattern_mismatch"
            problem = "Expected a full commit id" if is_sha else first["msg"]
            field = ".".join(map(str, first["loc"])) or "expected one JSON object, in UTF-8"
            raise BadInput(f"{file}, line {number}: {field}: {problem}.") from None


def _holds(git: Git, sha: str) -> bool:
    try:
        return bool(git.ask("rev-parse", "--verify", "--quiet", f"{sha}^{{commit}}"))
    except GitFailed:  # a partial clone, which may not fetch
        return False


def _case(git: Git, pull: _Pull, settings: ReviewSettings) -> Case:
    # A forge's `base` is the tip of the branch, which may have moved on since the work began.
    base, head = git.ask("merge-base", pull.base, pull.head), pull.head.lower()
    if not base:
        raise NoCase("its commits share no history. If shallow, run `git fetch --unshallow`.")
    if base == head:
        raise NoCase("its head is already part of its base.")
    with open_change(git, base, head) as change:
        size = changed_lines(select_files(change, settings).files)
    bugs = tuple(
        Bug(
            subject=label.description.partition("\n")[0],
            description=label.description,
            places=(Place(file=label.file, line=label.line or 0),),
        )
        for label in pull.correct
        if not settings.ignores(label.file)
    )
    title = f"{pull.repository}#{pull.pr_number}"
    return Case(base=base, head=head, title=title, changed_lines=size, bugs=bugs)
