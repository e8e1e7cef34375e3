"""Changes from a real project: files of one Django release, as they are in the next."""

import difflib
import random
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from itertools import count

RELEASES = ("5.1", "5.2")
FILES = range(3, 13)
# What the scripted model says about each change.
REMARKS = ("This name does not say what the value holds.", "A failure here is never logged.")


@dataclass(frozen=True, kw_only=True)
class Change:
    name: str  # its branch, and its title
    files: dict[str, str]
    added: list[tuple[str, int, str]]  # the path, number and text of each line that it adds


class Project:
    def __init__(self, cache, seed):
        self.base, self._next = (_sources(cache, release) for release in RELEASES)
        self._added = {
            path: _added_lines(path, text, self._next[path])
            for path, text in self.base.items()
            if self._next.get(path, text) != text
        }
        self._paths = sorted(path for path, lines in self._added.items() if lines)
        self._random = random.Random(seed)
        self._numbers = count(1)

    def usual(self, times):
        sizes = [self._random.choice(FILES) for _ in range(times)]
        return [self._change(self._random.sample(self._paths, size)) for size in sizes]

    def package(self, folder):
        return {path: text for path, text in self.base.items() if path.startswith(folder)}

    def one_file(self, folder):
        paths = [path for path in self._paths if path.startswith(folder)]
        return self._change([self._random.choice(paths)])

    def ten_and_their_sum(self):
        """Ten usual changes that share no file, and one that makes them all."""
        sizes = [self._random.choice(FILES) for _ in range(10)]
        paths = self._random.sample(self._paths, sum(sizes))
        left = iter(paths)
        parts = [self._change([next(left) for _ in range(size)]) for size in sizes]
        return parts, self._change(paths)

    def _change(self, paths):
        name = f"change-{next(self._numbers):04}"
        # The last line makes each file new to every cache, as in a real pull request.
        files = {path: f"{self._next[path]}\n\n# {name}\n" for path in paths}
        added = [line for path in paths for line in self._added[path]]
        return Change(name=name, files=files, added=added)


def _sources(cache, release):
    folder = cache / f"django-{release}"
    if not any(folder.glob("*.whl")):
        download = ["download", "--quiet", "--no-deps", "--dest", folder, f"django=={release}"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        names = [name for name in wheel.namelist() if name.endswith(".py")]
        return {name: wheel.read(name).decode() for name in names}


def _added_lines(path, before, after):
    lines = after.splitlines()
    edits = difflib.SequenceMatcher(None, before.splitlines(), lines).get_opcodes()
    return [
        (path, index + 1, lines[index].strip())
        for kind, _, _, start, end in edits
        if kind in ("insert", "replace")
        for index in range(start, end)
        if len(lines[index].strip()) > 10
    ]
