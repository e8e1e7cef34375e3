"""The checkout that the server was started for, and the paths that belong to it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from agnus.diffs.paths import stays_inside
from agnus.errors import BadInput
from agnus.git.worktree import Worktree

# A drive, an address or a home folder, which would otherwise pass for a folder of the checkout.
_ELSEWHERE = re.compile(r"[A-Za-z]:/|\w+://|~/")


@dataclass(frozen=True, kw_only=True)
class Checkout:
    folder: Path
    base: str | None  # unless a call names another
    repository: str | None  # `owner/name`; None: from origin

    def open(self) -> Worktree:
        """For each call, since the repository and its origin may be made while the server runs."""
        if worktree := Worktree.find(self.folder):
            return worktree
        raise BadInput(
            f"{self.folder} is not in a git repository. "
            "Start the server as `agnus mcp --folder CHECKOUT`."
        )


def file_paths(worktree: Worktree, written: Iterable[str]) -> list[str]:
    """As git names them, each once. The files need not exist."""
    return list(dict.fromkeys(_file_path(worktree.root, each) for each in written))


def _file_path(root: Path, written: str) -> str:
    name, shown = written.replace("\\", "/"), repr(written[:200])
    if "\0" in name or not name.strip():
        raise BadInput(f"{shown} is not a path.")
    # Links are followed: it is the file at their end that is edited, or ignored.
    place = Path(os.path.realpath(root / name))
    if _ELSEWHERE.match(name) or not place.is_relative_to(root):
        raise BadInput(f"{shown} is outside the checkout, {root}.")
    if name.endswith("/") or os.path.isdir(place):  # noqa: PTH112 (`is_dir` raises on a long name)
        raise BadInput(f"{shown} is a folder. Name files in it; they need not exist yet.")
    if not stays_inside(path := place.relative_to(root).as_posix()):
        raise BadInput(f"{shown} is in git's own folder.")
    return path
