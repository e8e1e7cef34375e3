"""YAML text as a tree of nodes that know their lines. No Python object is ever constructed."""

import yaml
from yaml.reader import ReaderError

from agnus.diffs.text import storable

MAX_DEPTH = 20

_HINTS = {
    "alias": 'Put quotes around a value that starts with *, as in "*.lock".',
    "escape": "Write paths with forward slashes, not backslashes.",
    "'\\t'": "Indent with spaces, not tabs.",
}


class Mistake(Exception):
    """Something wrong at a line of the text, counted from 0."""

    def __init__(self, line: int, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)
        self.line = line


def compose(text: str) -> yaml.Node | None:
    try:
        # Pasted from a web page, indentation is often no-break spaces, which YAML reads as text.
        composer = _Composer(text.replace("\xa0", " "))
    except ReaderError as error:
        problem = "This is not plain text. Save the file as UTF-8."
        raise Mistake(text.count("\n", 0, error.position), "", problem) from error
    try:
        return composer.get_single_node()
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, (error.context, error.problem)))[:200]
        hints = [hint for sign, hint in _HINTS.items() if sign in cause]
        line = error.problem_mark.line if error.problem_mark else 0
        problem = " ".join([f"Not valid YAML: {cause}.", *hints])
        raise Mistake(line, ".".join(filter(None, composer.keys)), problem) from error
    except (ValueError, OverflowError) as error:  # PyYAML lets these out, as for "\UFFFFFFFF"
        raise Mistake(composer.line, "", "Not valid YAML: a number is out of range.") from error


class _Composer(yaml.SafeLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.keys: list[str] = []  # the way to the node being read; an error leaves it in place

    def compose_node(self, parent: yaml.Node | None, index: object) -> yaml.Node:
        if len(self.keys) > MAX_DEPTH:
            raise Mistake(self.line, "", f"Nested more than {MAX_DEPTH} levels deep.")
        self.keys.append(index.value[:60] if isinstance(index, yaml.ScalarNode) else "")
        node = super().compose_node(parent, index)  # type: ignore[arg-type]
        self.keys.pop()
        if isinstance(node, yaml.ScalarNode) and storable(node.value) != node.value:
            problem = "An escape here stands for NUL or half a character. Write the text itself."
            raise Mistake(node.start_mark.line, "", problem)
        return node
