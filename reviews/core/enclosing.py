"""The lines that make a change readable: the function around it, and the file's imports."""

import re
from collections.abc import Iterator, Sequence

MAX_FUNCTION_LINES = 300
SHORT_FUNCTION_LINES, MIN_INNER_LINES = 80, 12
LINES_IN_A_LONG_FUNCTION = 30  # on each side of the change
MAX_IMPORT_LINES = 80
IMPORTS_END_BY = 300

IMPORT = re.compile(
    r"(import|using|require(_relative|_once)?(?! \($)|(pub )?use|extern crate)\b"
    r"|#\s*(include|import)\b|from \S+ import\b|(const|let|var) [^=]{1,200}= ?require\("
)
DECLARATION = re.compile(
    r"\s{0,4}(export|pub|public|func|fn|def|async def|class|type|interface|struct|enum|function)\b"
)
_FUNCTION = re.compile(r"\b(def|fn|func|function|sub)\b|=>")
_SIGNATURE = re.compile(r"[^=(]*\(")  # or a call, or a loop: C's family has no keyword
_CONTAINER = re.compile(r"\b(class|impl|module|namespace|trait|object)\s|^(describe\b|require \($)")
_CONTINUES = re.compile(r"[)\]{}]|(where|end|rescue|ensure)\b")
_ASIDE = re.compile(r"#|//|/\*|\*")  # comments and the preprocessor keep no indentation


def function_around(line: int, lines: Sequence[str], functions: Sequence[range]) -> set[int]:
    """The outermost that fits, or of a large one the closure that holds the line.

    Of one that does not fit, its first line and the nearest.
    """
    holders = sorted((each for each in functions if line in each), key=len, reverse=True)
    numbers = {each.start for each in holders}
    if fitting := [each for each in holders if len(each) <= MAX_FUNCTION_LINES]:
        inner = (
            each
            for each in reversed(fitting)
            if len(each) >= MIN_INNER_LINES and _FUNCTION.search(lines[each.start - 1][:300])
        )
        is_short = len(fitting[0]) <= SHORT_FUNCTION_LINES
        return numbers.union(fitting[0] if is_short else next(inner, fitting[0]))
    near = range(line - LINES_IN_A_LONG_FUNCTION, line + LINES_IN_A_LONG_FUNCTION + 1)
    return numbers.union(each for each in near if holders and each in holders[0])


def functions_by_indentation(lines: Sequence[str]) -> Iterator[range]:
    """For languages with no grammar here, and for callbacks, which have no name."""
    opened: list[tuple[int, int]] = []  # the indentation and the first line of each block
    last = 0
    for number, line in enumerate([*lines, "."], 1):
        code = line.lstrip()
        if not code or _ASIDE.match(code):
            continue
        indentation = len(line) - len(code)
        continues = bool(_CONTINUES.match(code))
        while opened and opened[-1][0] >= indentation + continues:
            first = opened.pop()[1]
            header = lines[first - 1].strip()[:300]
            is_callable = _FUNCTION.search(header) or _SIGNATURE.match(header)
            if first < last and is_callable and not _CONTAINER.search(header):
                yield range(first, last + 1)
        if not continues:
            opened.append((indentation, number))
        last = number


def import_lines(lines: Sequence[str]) -> list[int]:
    numbers: list[int] = []
    depth = 0
    for number, line in enumerate(lines[:IMPORTS_END_BY], 1):
        is_continued = numbers[-1:] == [number - 1] and lines[number - 2].endswith("\\")
        if depth > 0 or is_continued or IMPORT.match(line):
            numbers.append(number)
            depth = max(depth + sum(map(line.count, "({")) - sum(map(line.count, ")}")), 0)
    return numbers[:MAX_IMPORT_LINES]
