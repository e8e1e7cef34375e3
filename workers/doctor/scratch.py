"""Two branches that share no history with a repository, so that none of its CI runs on them."""

import os
import secrets
from pathlib import Path

from agnus.git.fetches import Remote, transfer
from agnus.git.process import Git

FILE = "agnus_exercise.py"

_START = '"""Agnus made this file to try itself out, and will delete it."""\n'
_FUNCTION = "\n\ndef total(prices):\n    return sum({})\n"
_AUTHOR = {"user.name": "Agnus", "user.email": "agnus@localhost"}


class ScratchBranches:
    def __init__(self, folder: Path, remote: Remote) -> None:
        name = f"agnus-exercise-{secrets.token_hex(4)}"
        self.base, self.head = f"{name}-base", name
        self.is_pushed = False
        self._remote = remote
        self._git = Git(folder=folder, settings=_AUTHOR).with_environment(
            GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1"
        )

    def push_mistake(self) -> str:
        """Both branches. The mistake is one that is found with no model. Returns the head."""
        tip = transfer(self._git, self._remote, "ls-remote", "HEAD").partition(b"\t")[0]
        hashing = "sha256" if len(tip) == 64 else "sha1"
        self._git.run("init", "--quiet", "--template=", f"--object-format={hashing}")
        base = self._commit(_START, "Start an exercise")
        head = self._commit(_START + _FUNCTION.format("costs"), "Add up prices")
        self._push(f"{base}:refs/heads/{self.base}", f"{head}:refs/heads/{self.head}")
        self.is_pushed = True
        return head

    def push_fix(self) -> str:
        head = self._commit(_START + _FUNCTION.format("prices"), "Use the right name")
        self._push(f"{head}:refs/heads/{self.head}")
        return head

    def delete(self) -> None:
        self._push(f":refs/heads/{self.head}", f":refs/heads/{self.base}")

    def _commit(self, text: str, message: str) -> str:
        (self._git.folder / FILE).write_text(text)
        self._git.run("add", FILE)
        self._git.run("commit", "--quiet", "-m", message)
        return self._git.text("rev-parse", "HEAD")

    def _push(self, *refspecs: str) -> None:
        transfer(self._git, self._remote, "push --quiet --atomic", *refspecs)
