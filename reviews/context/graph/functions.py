"""Where the functions are, in languages whose calls the graph does not follow."""

from collections.abc import Callable

from reviews.context.graph.parser import is_worth_parsing
from rules.patterns.languages import function_kinds, grammar_of
from rules.patterns.queries import parse


def functions_in(path: str, read: Callable[[str], str | None]) -> list[range]:
    if not ((grammar := grammar_of(path)) and (kinds := function_kinds(grammar))):
        return []
    if not is_worth_parsing(source := read(path) or ""):
        return []
    nodes = parse(source, grammar).find_all(any=[{"kind": each} for each in kinds])
    spans = (node.range() for node in nodes)
    # One that takes in its last line break ends at the start of the next line.
    return [range(s.start.line + 1, s.end.line + 1 + bool(s.end.column)) for s in spans]
