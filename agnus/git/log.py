"""Commit messages."""

from collections.abc import Sequence
from dataclasses import dataclass

from agnus.diffs import decode
from agnus.errors import TooLarge
from agnus.git.objects import object_id
from agnus.git.process import Git, GitFailed

MAX_COMMITS = 15
MAX_PATHS = 50
TIMEOUT_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class Commit:
    id: str
    message: str
    paths: tuple[str, ...]  # all that it changed


def commits_touching(git: Git, sha: str, paths: Sequence[str]) -> list[Commit]:
    """The latest before `sha`."""
    return _log(git, object_id(sha), "--", *paths[:MAX_PATHS]) if paths else []


def commits_between(git: Git, base_sha: str, head_sha: str) -> list[Commit]:
    """A change's own latest commits, the oldest of them first."""
    return _log(git, "--reverse", f"{object_id(base_sha)}..{object_id(head_sha)}", "--")


def _log(git: Git, *arguments: str) -> list[Commit]:
    """Messages are only context, so a slow or failing search gives none."""
    options = [f"-{MAX_COMMITS}", "--no-merges", "--no-renames", "--no-show-signature", "-z"]
    options += ["--full-diff", "--name-only", "--format=%x01%h%x02%B%x02"]
    literal = git.with_environment(GIT_LITERAL_PATHSPECS="1")
    try:
        output = literal.run("log", *options, *arguments, timeout=TIMEOUT_SECONDS, limit=2**21)
    except (GitFailed, TooLarge):
        return []
    records = (record.split("\x02") for record in decode(output).split("\x01"))
    return [
        Commit(
            id=short_id,
            message=message.strip(),
            paths=tuple(filter(None, names.replace("\n", "").split("\0"))),
        )
        for short_id, message, names in (record for record in records if len(record) == 3)
    ]
