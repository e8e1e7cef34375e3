"""The closed list of reasons not to review a file: the team declared it, or it is beyond doubt."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

from agnus.config import ReviewSettings
from agnus.config.patterns import is_path_pattern
from agnus.diffs import Change, FileDiff, FileKind, Tree, split_lines
from agnus.diffs.paths import unquote
from agnus.diffs.sizes import MAX_LINE_CHARACTERS
from reviews.core.result import Skip
from rules.patterns.languages import grammar_of

_LINE = re.compile(r'\s*("[^"]*"|\S+)\s+(.*)')


class Attributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines_in = cache(self._read)

    def is_set(self, path: str, attribute: str) -> bool:
        """As in git, the nearest file and its last matching line decide."""
        for folder in PurePosixPath(path).parents:
            parts = PurePosixPath(path).relative_to(folder).parts
            for pattern, settings in reversed(self._lines_in(folder)):
                if attribute in settings and _matches(pattern, parts):
                    return settings[attribute]
        return False

    def _read(self, folder: PurePosixPath) -> list[tuple[list[str], dict[str, bool]]]:
        lines = split_lines(self._tree.read(str(folder / ".gitattributes")) or "")
        found = ((unquote(each[1]), each[2].split()) for each in map(_LINE.match, lines) if each)
        return [
            (
                pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern],
                {
                    w.lstrip("-!").partition("=")[0]: not re.search("^[-!]|=false$", w)
                    for w in words
                },
            )
            for pattern, words in found
            if is_path_pattern(pattern)
        ]


def _matches(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    """Unlike in .gitignore, a pattern that names a folder says nothing of what is in it."""
    if not (pattern and parts):
        return not (pattern or parts)
    if pattern[0] == "**":
        rests = (parts[start:] for start in range(len(parts)))
        return len(pattern) == 1 or any(_matches(pattern[1:], rest) for rest in rests)
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])


_LOCK_FILES = """package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb
    deno.lock go.sum go.work.sum Cargo.lock Gemfile.lock composer.lock poetry.lock uv.lock pdm.lock
    pixi.lock Pipfile.lock pylock.toml packages.lock.json paket.lock Package.resolved Podfile.lock
    pubspec.lock mix.lock flake.lock Chart.lock conan.lock renv.lock gradle.lockfile
    MODULE.bazel.lock .terraform.lock.hcl"""
_MINIFIED_NAME = re.compile(r"[.-]min\.(m?js|css)$|\.(js|css)\.map$", re.IGNORECASE)
_MINIFIED_LINE = MAX_LINE_CHARACTERS // 20
_SCRIPT = re.compile(r"\.(ps[dm]?1|bat|cmd|vbs|sh|sql|env|ini|ya?ml|json|toml)$", re.IGNORECASE)
_ATTRIBUTES = {"linguist-generated": Skip.GENERATED, "linguist-vendored": Skip.VENDORED}


class Skips:
    def __init__(self, change: Change, settings: ReviewSettings) -> None:
        self._change, self._settings = change, settings
        self._attributes = Attributes(change.before)

    def of_path(self, path: str) -> Skip | None:
        if self._settings.ignores(path):
            return Skip.IGNORED
        if PurePosixPath(path).name in _LOCK_FILES.split():
            return Skip.LOCK_FILE
        marked = (name for name in _ATTRIBUTES if self._attributes.is_set(path, name))
        return next(map(_ATTRIBUTES.get, marked), None)

    def of_file(self, file: FileDiff) -> Skip | None:
        if declared := self.of_path(file.path):
            return declared
        if file.kind is FileKind.SUBMODULE:
            return Skip.SUBMODULE
        if file.kind is FileKind.BINARY and not file.deleted:
            is_code = grammar_of(file.path) or _SCRIPT.search(file.path)
            return None if is_code and not self.is_filtered(file.path) else Skip.BINARY
        return Skip.MINIFIED if self._is_minified(file) else None

    def is_filtered(self, path: str) -> bool:
        """The team has git store something else for it: a ciphertext, or a pointer."""
        return self._attributes.is_set(path, "filter")

    def _is_minified(self, file: FileDiff) -> bool:
        """By its name and its content together."""
        if not _MINIFIED_NAME.search(file.path):
            return False
        bulk = self._change.bulk
        hunks = bulk.added(file) if bulk and file.unread else file.hunks
        shown = [line.text for hunk in hunks for line in hunk.lines if line.new or file.deleted]
        lengths = list(map(len, shown or split_lines(self._change.after.read(file.path) or "")))
        return sum(each for each in lengths if each > _MINIFIED_LINE) * 2 > sum(lengths)
