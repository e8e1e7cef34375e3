"""The closed list of reasons not to review a file: the team declared it, or it is beyond doubt."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from agnus.config import ReviewSettings
from agnus.diffs import Change, FileDiff, FileKind, split_lines
from agnus.diffs.sizes import MAX_LINE_CHARACTERS
from reviews.pipeline.attributes import Attributes
from rules.languages import grammar_of


class Skip(StrEnum):
    IGNORED = "ignored by settings"
    VENDORED = "vendored"
    GENERATED = "generated"
    LOCK_FILE = "lock file"
    MINIFIED = "minified"
    BINARY = "binary"
    SUBMODULE = "submodule"
    NO_CONTENT = "no change to its content"
    ONLY_OUTPUTS = "only a notebook's outputs changed"
    DELETED = "deleted"  # where there is no model to tell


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
