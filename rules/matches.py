"""Checking rules that have a pattern. No model is asked."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from textwrap import dedent

from ast_grep_py import SgNode

from agnus.diffs import Change, FileDiff, FileKind, Line
from agnus.diffs.sizes import too_large_after, too_large_to_parse
from agnus.diffs.text import storable
from rules.patterns.languages import applies, grammar_of
from rules.patterns.queries import BadQuery, Query, in_setting, is_unclosed, parse, query_for
from rules.values import RuleContent, Standard


@dataclass(frozen=True, order=True)
class Match:
    line: int  # from 1
    end_line: int


def matches_code(content: RuleContent, code: str) -> bool:
    """Whether it matches a piece of code in the rule's own language."""
    readings = dict.fromkeys((dedent(code), in_setting(dedent(code), content.language)))
    return any(_Code(text, content.language).find(_query(content)) for text in readings)


@lru_cache(maxsize=16_384)
def flaw_of(content: RuleContent) -> str | None:
    """Why a pattern that compiles would not find what it is meant to, if that can be shown."""
    if not content.pattern:
        return None
    for number, example in enumerate(content.bad_examples, 1):
        if not matches_code(content, example):
            return f"The pattern does not match bad example {number}. Mend one, or the other."
    if not content.bad_examples and is_unclosed(content.pattern):
        return "The pattern opens a bracket that it never closes."
    return None


def in_reach(standard: Standard, files: Iterable[FileDiff]) -> bool:
    """Whether it is a pattern rule that applies to any of these files."""
    rule = standard.content
    return bool(rule.pattern) and any(reaches(rule, file.path) for file in files)


def reaches(rule: RuleContent, path: str) -> bool:
    """Whether the path is in its scope and, for a pattern, in its language."""
    fits = not rule.pattern or applies(rule.language, grammar_of(path) or "")
    return fits and rule.covers(path)


def check_patterns(
    standards: Iterable[Standard], change: Change
) -> list[tuple[Standard, str, Match]]:
    """The matches that the change introduced, for active and shadow rules, within their scope."""
    checks = [
        (standard, _query(standard.content))
        for standard in standards
        if standard.content.pattern and standard.content.status.evaluated
    ]
    found = []
    for file in change.diff.files:
        grammar = grammar_of(file.path)
        if not grammar or file.deleted or file.kind is not FileKind.TEXT:
            continue
        if not (fitting := [each for each in checks if applies(each[0].content.language, grammar)]):
            continue
        if too_large_after(file, change):
            continue
        edit = _Edit(file, change, grammar)
        for standard, query in fitting:
            if query.may_match(edit.lowered) and standard.content.covers(file.path):
                hits = edit.everywhere(query) if _enters(standard, file) else edit.introduced(query)
                found += [(standard, file.path, match) for match in hits]
    return found


def unchecked_patterns(
    standards: Sequence[Standard], change: Change
) -> Iterator[tuple[Standard, str, str]]:
    """Each pattern rule with a file that it applies to and cannot be checked on, and why."""
    for file in change.diff.files if standards else ():
        if file.deleted or not grammar_of(file.path):
            continue
        is_missing = file.old_path != file.path and change.after.read(file.path) is None
        if (too_large := too_large_after(file, change)) or is_missing:
            for standard in (each for each in standards if in_reach(each, [file])):
                if too_large or _enters(standard, file):
                    yield standard, file.path, too_large or "its whole text is not at hand"


def _query(content: RuleContent) -> Query:
    return query_for(content.pattern, content.language)


def _enters(standard: Standard, file: FileDiff) -> bool:
    """A move into a rule's scope, or a copy, brings every match with it."""
    if not file.old_path or file.old_path == file.path:
        return False
    return file.copied or not in_reach(standard, [replace(file, path=file.old_path)])


@dataclass
class _Code:
    """A file or a piece of one. It is parsed once, and only if some rule may match."""

    text: str
    grammar: str
    first_line: int = 1

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def _root(self) -> SgNode:
        return parse("" if too_large_to_parse(self.text) else storable(self.text), self.grammar)

    def find(self, query: Query) -> dict[Match, SgNode]:
        try:
            nodes = query.run(self._root) if query.may_match(self.lowered) else []
        except BadQuery:  # it names a node that a sibling grammar lacks, so nothing here matches
            return {}
        return {self._place(node): node for node in nodes}

    def _place(self, node: SgNode) -> Match:
        span = node.range()
        last = max(span.start.line, span.end.line - (span.end.column == 0))
        return Match(self.first_line + span.start.line, self.first_line + last)


class _Edit:
    """Both sides of one changed file."""

    def __init__(self, file: FileDiff, change: Change, grammar: str) -> None:
        after = change.after.read(file.path)
        before = change.before.read(file.old_path) if file.old_path else ""
        if after is None or before is None or too_large_to_parse(before):
            self._new = list(_pieces(file, "new", grammar))
            self._old = list(_pieces(file, "old", grammar))
        else:
            self._new, self._old = [_Code(after, grammar)], [_Code(before, grammar)]
        self.lowered = "\n".join(code.lowered for code in self._new)
        self._shown = [line.new for line in file.lines() if line.new]
        self._added = [line.new for line in file.lines() if line.new and not line.old]
        self._removed = [line.old for line in file.lines() if line.old and not line.new]

    def everywhere(self, query: Query) -> Iterator[Match]:
        return iter(sorted(_found(self._new, query)))

    def introduced(self, query: Query) -> Iterator[Match]:
        new = _found(self._new, query)
        if not any(_touches(match, self._shown) for match in new):
            return
        old = _found(self._old, query)
        # A match that starts on the same untouched line as before is old, whatever changed in it.
        kept = {_rank(match, self._removed) for match in old}
        kept &= {_rank(match, self._added) for match in new} - {None}
        # So is one that was only moved or reformatted.
        moved = Counter(_bare(old[m]) for m in old if _rank(m, self._removed) not in kept)
        for match in sorted(new):
            if _rank(match, self._added) in kept or not _touches(match, self._shown):
                continue
            if moved and moved[code := _bare(new[match])]:
                moved[code] -= 1
            else:
                yield match


def _pieces(file: FileDiff, side: str, grammar: str) -> Iterator[_Code]:
    for hunk in file.hunks:
        lines: list[Line] = [line for line in hunk.lines if getattr(line, side)]
        if lines:
            text = dedent("".join(f"{line.text}\n" for line in lines))
            yield _Code(text, grammar, getattr(lines[0], side))


def _found(pieces: list[_Code], query: Query) -> dict[Match, SgNode]:
    return {match: node for code in pieces for match, node in code.find(query).items()}


def _touches(match: Match, lines: list[int]) -> bool:
    return bisect_left(lines, match.line) < bisect_left(lines, match.end_line + 1)


def _rank(match: Match, edited: list[int]) -> int | None:
    """Its first line's place among the untouched lines, which is the same on both sides."""
    before = bisect_left(edited, match.line)
    return None if edited[before : before + 1] == [match.line] else match.line - before


def _bare(node: SgNode) -> str:
    return "".join(node.text().split())
