"""The code after the change, by line: where findings are anchored and found again."""

import hashlib
from collections import defaultdict
from functools import cached_property

from agnus.diffs import Change, FileDiff, Tree, split_lines
from agnus.diffs.sizes import MAX_LINE_CHARACTERS
from reviews.core.marks import MarkedFile, mark_lines, origin


def normalised(code: str) -> str:
    return "".join(code.split())


def first_line(code: str) -> str:
    return normalised(code.partition("\n")[0])


class Listing:
    """One file: whole where it is at hand, else the lines that the diff shows."""

    def __init__(self, path: str, text: str | None, diff: FileDiff | None) -> None:
        self.path = path
        self.origin = origin(diff) if diff else path
        self.exists = diff is not None or text is not None
        self.takes_comments = not (diff and diff.off_forge)
        hunks = diff.hunks if diff else ()
        self._hunk_of = {
            line.new: index for index, hunk in enumerate(hunks) for line in hunk.lines if line.new
        }
        self.lines = {line.new: line.text for hunk in hunks for line in hunk.lines if line.new}
        if text is not None:
            self.lines = dict(enumerate(split_lines(text), start=1)) | self.lines

    def shows(self, first: int, last: int) -> bool:
        """Whether one hunk holds these lines, as a forge demands of a comment."""
        return first in self._hunk_of and self._hunk_of[first] == self._hunk_of.get(last)

    def code(self, first: int, last: int) -> str:
        """With overlong lines clipped, since each finding keeps its own copy."""
        numbers = range(first, last + 1)
        return "\n".join(self.lines.get(number, "")[:MAX_LINE_CHARACTERS] for number in numbers)

    def lines_like(self, code: str) -> list[int]:
        """Where the first line of `code` stands."""
        return self.numbers_by_text.get(first_line(code), [])

    def surroundings(self, number: int) -> str:
        around = normalised(self.code(number - 2, number - 1) + self.code(number + 1, number + 2))
        return hashlib.blake2b(around.encode(), digest_size=6).hexdigest()

    @cached_property
    def numbers_by_text(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, text in self.lines.items():
            numbers[normalised(text[:MAX_LINE_CHARACTERS])].append(number)
        return numbers


class Listings:
    def __init__(self, change: Change, *, unmasked_base: Tree | None = None) -> None:
        """Marks keep no text of the base, so `unmasked_base` saves masking it for them."""
        self._tree, self._base = change.after, unmasked_base or change.before
        self._marked: dict[str, MarkedFile] = {}
        self._listings: dict[str, Listing] = {}
        self.diffs = {file.path: file for file in change.diff.files}
        self.renamed = {file.old_path: file.path for file in change.diff.files if file.renamed}

    def __getitem__(self, path: str) -> Listing:
        if path not in self._listings:
            self._listings[path] = Listing(path, self._tree.read(path), self.diffs.get(path))
        return self._listings[path]

    def marked(self, path: str) -> MarkedFile:
        """For a file of the change."""
        if path not in self._marked:
            file = self.diffs[path]
            self._marked[path] = mark_lines(file, file.old_path and self._base.read(file.old_path))
        return self._marked[path]

    def new_paths_with(self, code: str) -> list[str]:
        """The new and renamed files that hold the first line of `code`."""
        return self._new_paths_by_text.get(first_line(code), [])

    @cached_property
    def _new_paths_by_text(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in (path for path, file in self.diffs.items() if file.old_path != path):
            for text in self[path].numbers_by_text:
                paths[text].append(path)
        return paths

    def resolve(self, path: str) -> str:
        """The changed file that a model means, though it may write `b/x.py` or `./x.py`."""
        spellings = [path, *(path.removeprefix(start) for start in ("./", "/", "a/", "b/"))]
        known = (name for name in spellings if name in self.diffs or name in self.renamed)
        name = next(known, path)
        return name if name in self.diffs else self.renamed.get(name, name)
