"""A Jupyter notebook as the source of its cells. Lines keep their numbers, for comments."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from agnus.diffs.text import split_lines, storable
from agnus.diffs.values import FileDiff, LineKind

_CELL_TYPE = re.compile(r'\s*"cell_type": ?"(\w+)",?')
_WHOLE_SOURCE = re.compile(r'\s*"source": ?(".*"|\[.*\]),?')
# Editors write one value a line, and only source has bare strings four levels deep.
_SOURCE_LINE = re.compile(r'(?: {4}| {8}|\t{4})(".*"),?')


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def cell_lines(lines: Sequence[str]) -> list[str]:
    """Outputs and metadata become blank lines."""
    return [" ⏎ ".join(_source(line)) for line in lines]


def cells_only(file: FileDiff) -> FileDiff:
    """Without outputs and metadata. It has no hunks if only those changed."""
    hunks = (
        replace(
            hunk,
            heading="",
            lines=tuple(
                replace(line, text=text) for line in hunk.lines for text in _source(line.text)
            ),
        )
        for hunk in file.hunks
    )
    changed = (h for h in hunks if any(line.kind is not LineKind.CONTEXT for line in h.lines))
    return replace(file, hunks=tuple(changed))


def is_laid_out(file: FileDiff, text: str | None) -> bool:
    """Whether the lines that are taken for source hold all of the notebook's source."""
    if text is None:  # with a wider indentation, source would lie deeper than it is looked for
        depths = [len(line.text) - len(line.text.lstrip(" ")) for line in file.lines()]
        return math.gcd(*depths) <= 2 or max(depths) <= 8
    try:
        wanted = _cells(json.loads(text))
    except (ValueError, RecursionError, LookupError, TypeError):
        return False
    return set(wanted) <= {source for line in split_lines(text) for source in _source(line)}


def _source(line: str) -> list[str]:
    try:
        if kind := _CELL_TYPE.fullmatch(line):
            return [f"# %% {kind[1]}"]
        if found := _SOURCE_LINE.fullmatch(line) or _WHOLE_SOURCE.fullmatch(line):
            return _lines(json.loads(found[1]))
        if line.startswith("{") and line.endswith("}"):  # saved as a single line
            return _cells(json.loads(line))
    except (ValueError, RecursionError, LookupError, TypeError):
        pass  # a key and its value, such as `"name": "python3"`
    return []


def _cells(notebook: dict[str, list[dict[str, str]]]) -> list[str]:
    cells = ([f"# %% {cell['cell_type']}", *_lines(cell["source"])] for cell in notebook["cells"])
    return [line for cell in cells for line in cell]


def _lines(source: str | list[str]) -> list[str]:
    return split_lines(storable("".join(source)))
