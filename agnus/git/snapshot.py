"""The working tree as git would commit it, without touching the user's index or branch."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from agnus.errors import BadInput
from agnus.git.process import Git

_SETTINGS = {"core.splitIndex": "false", "core.safecrlf": "false", "core.untrackedCache": "false"}
_FILTER_OFF = {"clean": "", "smudge": "", "process": "", "required": "false"}
_RUNS_NOTHING = (
    "Agnus runs nothing at a change's word, so review it as a diff: "
    "`git diff BASE | agnus review --diff -`."
)
_FILTER_COMMAND = re.compile(r"filter\.(.+)\.(clean|smudge|process)\n([^\0]+)")


@contextmanager
def snapshot(git: Git, base: str | None, *, keep: bool = False) -> Iterator[tuple[Git, str]]:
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
        git = git.with_settings(_SETTINGS).with_environment(
            GIT_INDEX_FILE=str(scratch / "index"),
            GIT_OBJECT_DIRECTORY=str(objects if keep else scratch / "objects"),
        )
        git = git.with_settings(_filters_off(git, base))
        # Another repository inside this one is no part of it, and may have no commit to add.
        untracked = git.run("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")
        nested = [f":(exclude,literal){os.fsdecode(p)}" for p in untracked if p.endswith(b"/")]
        is_sparse = git.ask("config", "--type=bool", "core.sparseCheckout") == "true"
        adding = "add", "--all", *["--sparse"] * is_sparse, "--", ".", *nested
        replace(git, own_attributes=True).run(*adding)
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


def _filters_off(git: Git, base: str | None) -> dict[str, str]:
    """The user's filters run, or git-crypt's files would be read as plain text.

    But the change itself must not be what makes a command run.
    """
    commands = _FILTER_COMMAND.findall(git.ask("config", "-z", "--get-regexp", r"^filter\.") or "")
    if not (commands and base):
        return {}
    drivers = {driver for driver, _, _ in commands}
    inert = git.with_settings(_off(drivers))
    words = {word for _, _, command in commands for word in re.findall(r"[^\s'\"]{1,250}", command)}
    files = (Path(os.path.normpath(git.folder / word)) for word in words)
    scripts = [str(f) for f in files if f.is_relative_to(git.folder) and f.is_file()]
    if scripts and (edited := inert.text("diff", "--name-only", base, "--", *scripts)):
        raise BadInput(f"The change edits {edited.split()[0]}, a git filter. {_RUNS_NOTHING}")

    def is_named(driver: str, where: str) -> bool:
        search = "grep", "--quiet", "--fixed-strings", "-e", f"filter={driver}"
        return inert.ask(*search, where, "--", "*.gitattributes") is not None

    # One that works both ways has run already, when the change was checked out.
    one_way = drivers - {driver for driver, step, _ in commands if step != "clean"}
    new = {name for name in one_way if is_named(name, "--untracked") and not is_named(name, base)}
    if in_use := next((name for name in sorted(new) if is_named(name, "--cached")), None):
        raise BadInput(f"The change starts to use the filter {in_use}. {_RUNS_NOTHING}")
    return _off(new)


def _off(drivers: set[str]) -> dict[str, str]:
    return {f"filter.{name}.{key}": off for name in drivers for key, off in _FILTER_OFF.items()}
