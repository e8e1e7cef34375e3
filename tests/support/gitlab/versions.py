"""The diff of a merge request at one push, and the positions that a note can have in it."""

import re
import time
from dataclasses import dataclass, field
from functools import cached_property

from tests.support.github.accounts import ids
from tests.support.github.smart_http import run_git

SHAS = ("base_sha", "start_sha", "head_sha")
_WHOLE_FILE = 10**8


@dataclass(kw_only=True)
class Version:
    project: object
    base_sha: str  # where the branches part
    start_sha: str  # the tip of the target branch
    head_sha: str
    id: int = field(default_factory=lambda: next(ids))
    created_at: float = field(default_factory=time.time)
    _diffs: dict = field(default_factory=dict)

    @property
    def refs(self):
        return {name: getattr(self, name) for name in SHAS}

    @cached_property
    def files(self):
        """Each changed file, by its old and new path. A new or deleted file has the same two."""
        fields = iter(self._diff("--raw", "-z", self.base_sha, self.head_sha).split("\0")[:-1])
        files = {}
        for record in fields:
            old_mode, new_mode, *_, (kind, *_) = record[1:].split()
            old = next(fields)
            new = next(fields) if kind == "R" else old
            files[old, new] = {
                "old_path": old,
                "new_path": new,
                "a_mode": old_mode.lstrip("0") or "0",
                "b_mode": new_mode.lstrip("0") or "0",
                "new_file": kind == "A",
                "renamed_file": kind == "R",
                "deleted_file": kind == "D",
            }
        return files

    def hunks(self, paths, *, context=3, since=None):
        start = since or self.base_sha
        diff = self._diff(f"-U{context}", start, self.head_sha, "--", *paths)
        first = re.search(r"^@@ ", diff, re.MULTILINE)
        return diff[first.start() :] if first else ""

    def has(self, position):
        """An added line has no old number, a removed one no new number, and the others both."""
        paths = position["old_path"], position["new_path"]
        if paths not in self.files:
            return False
        lines = position["old_line"], position["new_line"]
        return position["position_type"] != "text" or lines in self._lines(paths)

    def follow(self, position):
        """Where a position of an earlier version is in this one. None if it is outdated."""
        paths = position["old_path"], position["new_path"]
        moved = position | self.refs
        if line := position["new_line"]:
            if shifted := dict(self._lines(paths[1:], since=position["head_sha"])):
                line = shifted.get(line)
            old_lines = {new: old for old, new in self._lines(paths)}
            if line is None or line not in old_lines:
                return None
            moved |= {"old_line": old_lines[line], "new_line": line}
        return moved if self.has(moved) else None

    def _lines(self, paths, since=None):
        """The old and new number of each line, also of those that the hunks leave folded."""
        old, new, pairs = 0, 0, []
        for line in self.hunks(paths, context=_WHOLE_FILE, since=since).split("\n"):
            before, after = line.startswith((" ", "-")), line.startswith((" ", "+"))
            old, new = old + before, new + after
            if before or after:
                pairs.append((old if before else None, new if after else None))
        return pairs

    def _diff(self, *arguments):
        if arguments not in self._diffs:
            diff = run_git(self.project.path, "--literal-pathspecs", "diff", "-M", *arguments)
            self._diffs[arguments] = diff.decode(errors="replace")
        return self._diffs[arguments]
