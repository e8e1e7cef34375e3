"""The working tree as a git tree, made without touching the user's index or branch."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agnus.git.process import Git

_SETTINGS = {"core.splitIndex": "false", "core.safecrlf": "false", "core.untrackedCache": "false"}
_FILTER_OFF = {"clean": "", "smudge": "", "process": "", "required": "false"}


@contextmanager
def snapshot(git: Git, *, keep: bool = False) -> Iterator[tuple[Git, str]]:
    """A git that sees the snapshot but no work tree and no index, and the snapshot's id.

    Nothing is written to the repository, unless it is to `keep` the snapshot's objects.
    """
    objects, index = (_place(git, "--git-path", name) for name in ("objects", "index"))
    with tempfile.TemporaryDirectory(prefix="agnus-snapshot-") as name:
        scratch = Path(name)
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        if index.exists():
            # Git compares the index's own time with its entries', to notice same-second edits.
            shutil.copy2(index, scratch / "index")
        git = git.with_settings(_SETTINGS | _filters_off(git)).with_environment(
            GIT_INDEX_FILE=str(scratch / "index"),
            GIT_OBJECT_DIRECTORY=str(objects if keep else scratch / "objects"),
        )
        git.run("add", "--all")
        tree = git.text("write-tree")
        with blinded(git) as blind:
            yield blind, tree


@contextmanager
def blinded(git: Git) -> Iterator[Git]:
    """A git that sees the repository's objects, but no work tree and no index."""
    folder = _place(git, "--git-dir")
    with tempfile.TemporaryDirectory(prefix="agnus-empty-") as empty:
        yield replace(git, folder=Path(empty)).with_environment(
            GIT_DIR=str(folder), GIT_WORK_TREE=empty, GIT_INDEX_FILE=f"{empty}/no-index"
        )


def _place(git: Git, *question: str) -> Path:
    return git.folder / os.fsdecode(git.run("rev-parse", *question).removesuffix(b"\n"))


def _filters_off(git: Git) -> dict[str, str]:
    """A filter is a command, and the change's `.gitattributes` chooses when it runs."""
    keys = git.ask("config", "--name-only", "--get-regexp", r"^filter\..+\.") or ""
    drivers = {key.rpartition(".")[0] for key in keys.split("\n") if key}
    return {f"{driver}.{key}": value for driver in drivers for key, value in _FILTER_OFF.items()}
