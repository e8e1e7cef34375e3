"""The lines of a file that a snippet shows."""

from reviews.context.graph.callers import Call
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.outline import Definition
from reviews.core.request import Snippet, SnippetKind

LINES_BEFORE_CALL, LINES_AFTER_CALL = 2, 4
MAX_LINE_CHARACTERS = 400
GAP = "..."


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
