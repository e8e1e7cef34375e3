"""The questions that a review asks of the code around its change."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest

from agnus.diffs import Change, FileDiff
from agnus.git.worktree import Worktree
from reviews.context.graph.callers import Call, Callers
from reviews.context.graph.codebase import Checkout, Codebase
from reviews.context.graph.edits import Edit, Effect, added_lines, edits_in
from reviews.context.graph.functions import functions_in
from reviews.context.graph.languages import language_of
from reviews.context.graph.outline import Definition, Symbol
from reviews.context.graph.resolver import Resolver
from reviews.core.request import CodeGraph, Snippet, SnippetKind, Survey

MAX_CHANGED_FILES = 100
MAX_SYMBOLS = 40  # whose callers are looked for, at each remove
MAX_DIRECT_FILES, MAX_INDIRECT_FILES = 120, 30
MAX_CALLER_SNIPPETS, MAX_CALLEE_SNIPPETS = 8, 4
MAX_ADDED_CALLS = 100
MAX_CALLEE_LINES = 30

_TEST_SIGNS = ("/tests/", "/test_", "_test.", ".test.", ".spec.", "/__tests__/", "/src/test/")
_WHY = {Effect.REMOVED: "which was removed or renamed", Effect.SIGNATURE: "whose signature changed"}

LINES_BEFORE_CALL, LINES_AFTER_CALL = 2, 4
MAX_LINE_CHARACTERS = 400
GAP = "..."


def local_graph(change: Change, worktree: Worktree | None, commit: str | None = None) -> CodeGraph:
    """`commit` is the change's head, if that is not the working tree."""
    return Graph(Checkout(change, worktree, commit) if worktree else Codebase(change))


class Graph:
    """Safe to share between threads."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._lock = threading.RLock()
        self._edits: Sequence[Edit] = ()

    def survey(self, files: Sequence[FileDiff]) -> Survey:
        sources = [file for file in files if language_of(file.path)]
        if not sources:
            return Survey()
        with self._lock:
            read = sources[:MAX_CHANGED_FILES]
            self._code.load(file.path for file in read)
            found = (edit for file in read for edit in edits_in(file, self._code))
            self._edits = edits = sorted(found, key=lambda edit: edit.effect)
            removed = [edit.symbol for edit in edits if edit.effect is Effect.REMOVED]
            resolver = Resolver(self._code, removed)
            callers = Callers(self._code, resolver)
            existing = [edit.symbol for edit in edits if edit.effect is not Effect.ADDED]
            calls = callers.of(existing[:MAX_SYMBOLS], max_files=MAX_DIRECT_FILES)
            partial = len(sources) > len(read) or len(existing) > MAX_SYMBOLS
            return Survey(
                symbols=tuple(str(edit.symbol) for edit in edits),
                blast_radius=self._blast_radius(callers, calls),
                snippets=(
                    *islice(self._untouched_callers(calls), MAX_CALLER_SNIPPETS),
                    *islice(self._callees(read, resolver), MAX_CALLEE_SNIPPETS),
                ),
                note="The change is large, so only some of its symbols were followed."
                if partial
                else None,
            )

    def functions(self, path: str) -> Sequence[range]:
        if not language_of(path):
            return functions_in(path, self._code.change.after.read)
        with self._lock:
            definitions = self._code.outline(path).definitions
        return [range(each.start, each.end + 1) for each in definitions if not each.is_class]

    def _blast_radius(self, callers: Callers, calls: Mapping[Symbol, list[Call]]) -> int:
        changed = {edit.symbol for edit in self._edits}
        direct = dict.fromkeys(call.caller for call in chain(*calls.values()))
        onward = [symbol for symbol in direct if symbol.name and symbol not in changed]
        further = callers.of(onward[:MAX_SYMBOLS], max_files=MAX_INDIRECT_FILES)
        return len({*direct, *(call.caller for call in chain(*further.values()))} - changed)

    def _untouched_callers(self, calls: Mapping[Symbol, list[Call]]) -> Iterator[Snippet]:
        added = {file.path: added_lines(file) for file in self._code.change.diff.files}
        queues = []
        for edit in self._edits:
            if edit.effect in _WHY and edit.symbol in calls:
                left = [c for c in calls[edit.symbol] if c.line not in added.get(c.path, ())]
                about = f"calls {edit.symbol.name}(), {_WHY[edit.effect]}"
                queues.append([(call, about) for call in _one_per_caller(left)])
        shown = set()
        # In turns, so that one popular symbol does not crowd out the others.
        for call, about in filter(None, chain(*zip_longest(*queues))):
            if (call.path, call.line) not in shown:
                shown.add((call.path, call.line))
                yield call_snippet(self._code, call, about)

    def _callees(self, files: Sequence[FileDiff], resolver: Resolver) -> Iterator[Snippet]:
        seen = {edit.symbol for edit in self._edits}
        for path, receiver, name, line in islice(self._added_calls(files), MAX_ADDED_CALLS):
            symbol = resolver.target(path, receiver, name, line)
            if symbol and symbol not in seen and (callee := resolver.definition(symbol)):
                seen.add(symbol)
                if callee.end - callee.start < MAX_CALLEE_LINES:
                    yield definition_snippet(
                        self._code,
                        symbol.path,
                        callee,
                        SnippetKind.CALLEE,
                        about=f"{callee.name}(), which the added lines call",
                        max_lines=MAX_CALLEE_LINES,
                    )

    def _added_calls(self, files: Sequence[FileDiff]) -> Iterator[tuple[str, str, str, int]]:
        for file in sorted(files, key=lambda file: _is_test(file.path)):
            added = added_lines(file)
            for name, calls in self._code.outline(file.path).calls.items():
                firsts = {receiver: line for receiver, line in calls if line in added}
                yield from ((file.path, receiver, name, line) for receiver, line in firsts.items())


def _one_per_caller(calls: Sequence[Call]) -> list[Call]:
    """Tests last: they would report a breakage by themselves."""
    firsts: dict[Symbol, Call] = {}
    for call in calls:
        firsts.setdefault(call.caller, call)
    return sorted(firsts.values(), key=lambda call: _is_test(call.path))


def _is_test(path: str) -> bool:
    return any(sign in f"/{path}" for sign in _TEST_SIGNS)


def call_snippet(code: Codebase, call: Call, about: str) -> Snippet:
    first, last = max(1, call.line - LINES_BEFORE_CALL), call.line + LINES_AFTER_CALL
    if within := call.within:
        first, last = max(first, within.start), min(last, within.end)
        if within.line + 1 >= first:
            first = min(first, within.line)
        else:
            # Not among the lines, which the prompt numbers one by one.
            about += f", in {_lines(code, call.path, within.line, within.line)[0].strip()}"
    return Snippet(
        kind=SnippetKind.CALLER,
        source=f"{call.path}:{call.line}",
        path=call.path,
        line=first,
        about=about,
        text="\n".join(_lines(code, call.path, first, last)),
    )


def definition_snippet(
    code: Codebase,
    path: str,
    definition: Definition,
    kind: SnippetKind,
    *,
    about: str,
    max_lines: int,
) -> Snippet:
    first = definition.start
    last = min(definition.end, first + max_lines - 1)
    if (first, last) != (definition.start, definition.end):
        about += f" (only lines {first}-{last} of {definition.start}-{definition.end})"
    text = "\n".join(_lines(code, path, first, last))
    return Snippet(
        kind=kind, source=f"{path}:{first}", path=path, line=first, about=about, text=text
    )


def _lines(code: Codebase, path: str, first: int, last: int) -> list[str]:
    # A long line goes whole: half of a secret would no longer be recognised and masked.
    lines = code.lines(path)[first - 1 : last]
    return [line if len(line) <= MAX_LINE_CHARACTERS else GAP for line in lines]
