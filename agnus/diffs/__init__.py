"""Unified diffs, and the code on both sides of them."""

from agnus.diffs.change import Change, TextTree, Tree
from agnus.diffs.formatter import format_diff
from agnus.diffs.parser import MAX_DIFF_BYTES, MAX_DIFF_FILES, parse_diff
from agnus.diffs.rebuild import change_from_diff
from agnus.diffs.text import decode, split_lines
from agnus.diffs.values import Diff, FileDiff, FileKind, Hunk, Line, LineKind

__all__ = [
    "MAX_DIFF_BYTES",
    "MAX_DIFF_FILES",
    "Change",
    "Diff",
    "FileDiff",
    "FileKind",
    "Hunk",
    "Line",
    "LineKind",
    "TextTree",
    "Tree",
    "change_from_diff",
    "decode",
    "format_diff",
    "parse_diff",
    "split_lines",
]
