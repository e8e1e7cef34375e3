"""One pass over a change, which masks it and reports its secrets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from agnus.diffs import Change, Diff, FileDiff, Hunk, Line, Tree, split_lines
from agnus.redaction.secrets.mask import (
    MASK,
    MaskedTree,
    Masker,
    find_suspects,
    telling_values,
)
from agnus.redaction.secrets.paths import STAND_IN, is_masked_path, with_paths_masked
from agnus.redaction.secrets.private_keys import BASE64_LINE, find_private_keys
from agnus.redaction.secrets.suspect import Clue
from reviews.analysers.secrets.certainty import Side
from reviews.analysers.secrets.findings import findings_in, findings_in_path
from reviews.core.finding import Finding

# Git cuts a heading at 80 bytes, which can be before the `@` that gives a password away.
_CUT_URL = re.compile(r"""(://[^\s:/@]{0,80}:)(?!\d+$)[^\s/@"']{1,80}$""")
_LEAD_LINES = 12
_NAMED_ELSEWHERE = re.compile(r"(?:value|default)\W{0,3}[=:>]|<string>", re.IGNORECASE)
_IN_A_NAME = re.compile(r"[A-Za-z\d]{9,}")


@dataclass(frozen=True, kw_only=True)
class SecretScan:
    findings: tuple[Finding, ...]
    change: Change  # with every secret masked
    _masker: Masker = field(repr=False)

    def mask(self, text: str) -> str:
        """Masks any text, including the values that were found in this change.

        A hash that is part of a file's name stays, or a model could not open that file.
        """
        suspects = [
            each
            for each in find_suspects(text)
            if each.clue is not Clue.LOOKS or not self._is_in_a_path(text[each.start : each.end])
        ]
        return self._masker.cover(text, suspects)

    def _is_in_a_path(self, value: str) -> bool:
        words = _IN_A_NAME.findall(value)
        return bool(words) and self._words_in_paths.issuperset(words)

    @cached_property
    def _words_in_paths(self) -> frozenset[str]:
        changed = (file.path for file in self.change.diff.files)
        paths = [*changed, *self.change.before.paths(), *self.change.after.paths()]
        return frozenset(_IN_A_NAME.findall("\n".join(paths)))


def scan_secrets(change: Change) -> SecretScan:
    masked = _Masking(change)
    old_values = {old.value(each) for old, _ in masked.sides for each in old.suspects}
    findings = [each for _, new in masked.sides for each in findings_in(new, old_values)]
    findings += _findings_in_paths(masked.change)
    return SecretScan(findings=tuple(findings), change=masked.change, _masker=masked.masker)


def mask_change(change: Change) -> tuple[Change, Masker]:
    """Without the cost of reporting."""
    masked = _Masking(change)
    return masked.change, masked.masker


class _Masking:
    def __init__(self, change: Change) -> None:
        change = with_paths_masked(change)
        by_file = [_sides(file, change) for file in change.diff.files]
        self.sides = [pair for pairs in by_file for pair in pairs]
        prose = f"{change.title}\n{change.description}"
        values = telling_values(prose, find_suspects(prose)).union(
            _lines_of_keys(change),
            *(telling_values(side.text, side.suspects) for pair in self.sides for side in pair),
        )
        self.masker = masker = Masker(values)
        files = []
        for file, pairs in zip(change.diff.files, by_file, strict=True):
            hunks = (
                _masked(hunk, old.masked(masker) | new.masked(masker), masker, file.path)
                for hunk, (old, new) in zip(file.hunks, pairs, strict=True)
            )
            files.append(replace(file, hunks=tuple(hunks)))
        self.change = replace(
            change,
            diff=Diff(files=tuple(files)),
            before=MaskedTree(change.before, masker),
            after=MaskedTree(change.after, masker),
            title=masker.mask(change.title),
            description=masker.mask(change.description),
        )


def _sides(file: FileDiff, change: Change) -> list[tuple[Side, Side]]:
    old_path = file.old_path or file.path
    before, after = _Leads(change.before, old_path), _Leads(change.after, file.path)
    pairs = []
    for hunk in file.hunks:
        old, new = [ln for ln in hunk.lines if ln.old], [ln for ln in hunk.lines if ln.new]
        pairs.append(
            (
                Side(old, old_path, before.above(old, old[0].old, hunk) if old else ""),
                Side(new, file.path, after.above(new, new[0].new, hunk) if new else ""),
            )
        )
    return pairs


class _Leads:
    """A hunk can show `default = "…"` without the name that it belongs to."""

    def __init__(self, tree: Tree, path: str) -> None:
        self._tree, self._path = tree, path

    def above(self, lines: list[Line], first: int | None, hunk: Hunk) -> str:
        is_needed = any(_NAMED_ELSEWHERE.search(line.text) for line in lines[:_LEAD_LINES])
        if not first or first == 1 or not is_needed:
            return ""
        above = self._lines[max(first - 1 - _LEAD_LINES, 0) : first - 1] or [hunk.heading]
        return "".join(f"{line}\n" for line in above)

    @cached_property
    def _lines(self) -> list[str]:
        return split_lines(self._tree.read(self._path) or "")


def _lines_of_keys(change: Change) -> Iterator[str]:
    """A hunk may show too little of a key to tell. The whole file does tell."""
    for file in change.diff.files:
        shown = (BASE64_LINE.match(line.text) for line in file.lines())
        if file.old_path and any(run and (len(run[1]) >= 16 or "=" in run[1]) for run in shown):
            for text in filter(
                None, (change.before.read(file.old_path), change.after.read(file.path))
            ):
                yield from (text[each.start : each.end] for each in find_private_keys(text))


def _masked(hunk: Hunk, texts: dict[Line, str], masker: Masker, path: str) -> Hunk:
    lines = hunk.lines
    if texts:
        lines = tuple(replace(line, text=texts[line]) if line in texts else line for line in lines)
    heading = hunk.heading and _CUT_URL.sub(rf"\1{MASK}", masker.mask(hunk.heading, path))
    return replace(hunk, lines=lines, heading=heading)


def _findings_in_paths(change: Change) -> Iterator[Finding]:
    files = change.diff.files
    if not (new := [f for f in files if f.path != f.old_path and is_masked_path(f.path)]):
        return
    old_paths = "\n".join([*change.before.paths(), *(file.old_path or "" for file in files)])
    seen = {each[0] for each in STAND_IN.finditer(old_paths)}
    for file in new:
        yield from findings_in_path(file, seen)
        # A token in a folder's name is one finding, however many files are in it.
        seen.update(each[0] for each in STAND_IN.finditer(file.path))
