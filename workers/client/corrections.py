"""Reading corrections from two files or two commits, and sending them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from uuid import UUID

from agnus.config import ReviewSettings, repository_settings
from agnus.diffs import FileDiff, decode
from agnus.diffs.text import storable
from agnus.errors import BadInput, TooLarge
from agnus.git.changes import open_change
from agnus.git.process import Git
from agnus.git.worktree import Worktree
from reviews.pipeline.analyse.selection import select_files
from workers.client.service import Client

MAX_FILES = 50
MAX_CHARACTERS = 200_000  # of each side, as in the API

Note = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class LocalCorrection:
    original: str
    corrected: str
    paths: Sequence[str]


def send_correction(
    client: Client,
    correction: LocalCorrection,
    *,
    repository: str | None,
    pr_number: int | None,
    context: str,
    findings: Sequence[UUID],
) -> str:
    """Returns its id."""
    about = {
        "repository": repository,
        "pr_number": pr_number,
        "context": storable(context),
        "evaluation_ids": [str(each) for each in findings],
    }
    body = {
        "original_diff": correction.original,
        "corrected_diff": correction.corrected,
        "file_paths": correction.paths,
        **{name: value for name, value in about.items() if value},
    }
    return str(client.call("POST", "feedback/corrections", body)["id"])


def corrections_between(
    original: str, corrected: str, paths: Sequence[str], worktree: Worktree | None, note: Note
) -> list[LocalCorrection]:
    """`note` is told of each file that is left out."""
    paths = [PurePosixPath(storable(path).replace("\\", "/")).as_posix() for path in paths]
    # Refs first: the files of a checkout, which anyone may name, must not stand in for them.
    old, new = (worktree and _commit(worktree, name) for name in (original, corrected))
    if worktree and old and new:
        return _between_commits(Git(folder=worktree.root), old, new, paths, note)
    for name, commit in ((original, old), (corrected, new)):
        if not (commit or Path(name).exists()):
            raise BadInput(f"{name!r} is neither a file nor a git ref of this folder.")
    if not (Path(original).exists() and Path(corrected).exists()):
        raise BadInput("Give two files or two git refs, not one of each.")
    return _between_files(Path(original), Path(corrected), paths, worktree, note)


def _commit(worktree: Worktree, ref: str) -> str | None:
    if ref.startswith(("-", "^")):
        return None
    return Git(folder=worktree.root).ask("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def _between_files(
    original: Path, corrected: Path, paths: Sequence[str], worktree: Worktree | None, note: Note
) -> list[LocalCorrection]:
    if not paths and corrected.suffix.lower() not in (".diff", ".patch"):
        place = corrected.resolve()
        root = worktree.root if worktree and place.is_relative_to(worktree.root) else place.parent
        paths = [storable(place.relative_to(root).as_posix())]
    settings = repository_settings(ReviewSettings(), worktree.read if worktree else lambda _: None)
    if ignored := next(filter(settings.ignores, paths), None):
        note(f"Left out {ignored!r}: ignored by settings.")
        return []
    return [LocalCorrection(original=_read(original), corrected=_read(corrected), paths=paths)]


def _read(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            text = decode(stream.read(4 * MAX_CHARACTERS + 4))
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}.") from error
    if "\0" in text or not text.strip():
        raise BadInput(f"{file} is empty, or is not UTF-8 text.")
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"{file} is over the limit of {MAX_CHARACTERS:,} characters.")
    return text


def _between_commits(
    git: Git, old: str, new: str, paths: Sequence[str], note: Note
) -> list[LocalCorrection]:
    def wanted(path: str) -> bool:
        return not paths or any(map(PurePosixPath(path).is_relative_to, paths))

    with open_change(git, old, new) as change:
        if not any(wanted(file.path) for file in change.diff.files):
            raise BadInput(f"The two refs do not differ{' in those paths' if paths else ''}.")
        selection = select_files(change, repository_settings(ReviewSettings(), change.before.read))
    notes = (*selection.skipped, *selection.unchecked)
    left_out = {each.path: each.reason for each in notes if wanted(each.path)}
    left_out |= {f.path: "deleted or moved" for f in selection.structural if wanted(f.path)}
    found = []
    for file in (each for each in selection.files if wanted(each.path)):
        correction = _of_hunks(file)
        if reason := _unfit(correction):
            left_out[file.path] = reason
        else:
            found.append(correction)
    if len(found) > MAX_FILES:
        raise TooLarge(f"{len(found)} files differ; the limit is {MAX_FILES}. Choose with --path.")
    for path, reason in left_out.items():
        note(f"Left out {path!r}: {reason}.")
    return found


def _of_hunks(file: FileDiff) -> LocalCorrection:
    """The changed lines with their context, as they were and as they are."""
    return LocalCorrection(
        original="".join(f"{line.text}\n" for line in file.lines() if line.old),
        corrected="".join(f"{line.text}\n" for line in file.lines() if line.new),
        paths=[file.path],
    )


def _unfit(correction: LocalCorrection) -> str:
    sides = correction.original.strip(), correction.corrected.strip()
    if not all(sides):
        return "it is new or emptied, so there is nothing to compare"
    if sides[0] == sides[1]:
        return "only line endings or blank lines changed"
    too_long = max(len(correction.original), len(correction.corrected)) > MAX_CHARACTERS
    return f"its changes are over {MAX_CHARACTERS:,} characters" if too_long else ""
