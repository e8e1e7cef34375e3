"""Which files of a change are worth reviewing."""

import re
from dataclasses import dataclass
from enum import StrEnum

from pathspec import GitIgnoreSpec

from agnus.config import ReviewSettings
from agnus.config.patterns import is_path_pattern
from agnus.diffs import Change, FileDiff, FileKind, split_lines
from reviews.pipeline.result import FileNote


class Skip(StrEnum):
    IGNORED = "ignored by settings"
    LOCK_FILE = "lock file"
    VENDORED = "vendored"
    GENERATED = "generated"
    DELETED = "deleted"
    NO_CONTENT = "no change to its content"


_LOCK_FILES = """*.lock *.lockb *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml
    go.sum go.work.sum packages.lock.json Package.resolved .terraform.lock.hcl pylock.toml"""
_VENDORED = """vendor/ _vendor/ vendored/ third_party/ third-party/ node_modules/
    bower_components/ site-packages/ .yarn/ Pods/"""
_GENERATED = """*.min.js *.min.css *.js.map *.css.map *_pb2.py *_pb2.pyi *_pb2_grpc.py *.pb.go
    *.pb.cc *.pb.h *.g.dart *.generated.* *.snap __generated__/ /dist/"""
_BY_PATH = {
    Skip.LOCK_FILE: GitIgnoreSpec.from_lines(_LOCK_FILES.split()),
    Skip.VENDORED: GitIgnoreSpec.from_lines(_VENDORED.split()),
    Skip.GENERATED: GitIgnoreSpec.from_lines(_GENERATED.split()),
}
_GENERATED_HEADER = re.compile(
    r"^\W{1,8}(@generated\b|.{0,80}generated.{0,120}do not (edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_HEADER_CHARACTERS = 500


@dataclass(frozen=True, kw_only=True)
class Selection:
    files: tuple[FileDiff, ...]
    skipped: tuple[FileNote, ...]
    # Of the skipped: deleted, or only renamed. No check can read them, but a model is told.
    gone: tuple[FileDiff, ...] = ()

    def paths_skipped_as(self, *reasons: Skip) -> set[str]:
        return {note.path for note in self.skipped if note.reason in reasons}


def select_files(change: Change, settings: ReviewSettings) -> Selection:
    attributes = split_lines(change.before.read(".gitattributes") or "")
    declared = {
        Skip.GENERATED: _with_attribute(attributes, "linguist-generated"),
        Skip.VENDORED: _with_attribute(attributes, "linguist-vendored"),
    }

    def reason_to_skip(file: FileDiff) -> str | None:
        if settings.ignores(file.path):
            return Skip.IGNORED
        if file.kind is not FileKind.TEXT:
            return file.kind
        for reason, paths in [*_BY_PATH.items(), *declared.items()]:
            if paths.match_file(file.path):
                return reason
        if file.deleted or not file.hunks:
            return Skip.DELETED if file.deleted else Skip.NO_CONTENT
        return Skip.GENERATED if _stays_generated(file, change) else None

    judged = [(file, reason_to_skip(file)) for file in change.diff.files]
    return Selection(
        files=tuple(file for file, reason in judged if not reason),
        skipped=tuple(FileNote(path=file.path, reason=str(why)) for file, why in judged if why),
        gone=tuple(
            file
            for file, why in judged
            if why is Skip.DELETED or (why is Skip.NO_CONTENT and _left_a_name(file, settings))
        ),
    )


def is_written_by_hand(path: str) -> bool:
    """As far as its path tells."""
    return not any(paths.match_file(path) for paths in _BY_PATH.values())


def _left_a_name(file: FileDiff, settings: ReviewSettings) -> bool:
    return file.renamed and not settings.ignores(file.old_path or "")


def _stays_generated(file: FileDiff, change: Change) -> bool:
    """Only a header that the base has counts, or writing one would hide any code from review."""
    if file.old_path != file.path or not _has_header(change.before.read(file.path)):
        return False
    return _has_header(change.after.read(file.path))


def _has_header(text: str | None) -> bool:
    return bool(text and _GENERATED_HEADER.search(text[:_HEADER_CHARACTERS]))


def _with_attribute(lines: list[str], attribute: str) -> GitIgnoreSpec:
    signs = {
        attribute: "",
        f"{attribute}=true": "",
        f"-{attribute}": "!",
        f"{attribute}=false": "!",
    }
    patterns = [
        signs[word] + words[0]
        for words in map(str.split, lines)
        for word in words[1:]
        if word in signs and is_path_pattern(words[0])
    ]
    return GitIgnoreSpec.from_lines(patterns)
