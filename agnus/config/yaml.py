"""Reads untrusted YAML into a pydantic model, and says where and why when it cannot.

The text becomes a tree of nodes that know their lines. No Python object is ever constructed.
"""

from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from yaml.reader import ReaderError

from agnus.diffs.text import storable
from agnus.errors import BadInput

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


MAX_CHARACTERS = 100_000
# With aliases expanded.
MAX_VALUES = 10_000
MAX_EXPANDED_CHARACTERS = 1_000_000

_CORE_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {
    _CORE_TAG + name
    for name in ("str", "int", "float", "bool", "null", "timestamp", "value", "seq", "map")
}
_SHAPES = {
    "model_type": "Expected keys with values, as in `key: value`",
    "tuple_type": "Expected a list",
    "missing": "This key is required",
}

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]


def read_yaml(text: str, model: type[Model], *, name: str, first_line: int = 1) -> Model:
    """`first_line` is where `text` starts in the file called `name`."""
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"{name} is longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        return _validate(compose(text), model)
    except Mistake as mistake:
        raise BadInput(f"{name}, line {first_line + mistake.line}: {mistake}") from None


def _validate(root: yaml.Node | None, model: type[Model]) -> Model:
    reader = _Reader()
    try:
        return model.model_validate((root and reader.read(root, model, ())) or {})
    except ValidationError as error:
        raise reader.locate(error.errors()[0]) from None


def explain(error: ErrorDetails) -> str:
    """A validation error as a sentence. It leaves out the value, which may be a secret."""
    sentence = _SHAPES.get(error["type"], error["msg"].removeprefix("Value error, "))
    return sentence if sentence.endswith("?") else f"{sentence}."


class _Reader:
    """Turns nodes into plain values. Scalars stay text, so that the model decides what `no` is."""

    def __init__(self) -> None:
        self.lines: dict[Location, int] = {(): 0}
        self.values = 0
        self.characters = 0

    def locate(self, error: ErrorDetails) -> Mistake:
        known = error["loc"]
        while known not in self.lines:
            known = known[:-1]
        return Mistake(self.lines[known], _dotted(error["loc"]), explain(error))

    def read(self, node: yaml.Node, kind: Any, at: Location) -> object:
        self.lines.setdefault(at, node.start_mark.line)
        self._admit(node, at, depth=len(at))
        kind = _bare(kind)
        is_list = get_origin(kind) in (tuple, list, set, frozenset)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, kind, at)
        if isinstance(node, yaml.SequenceNode):
            return self._sequence(node, get_args(kind)[0] if is_list else None, at)
        if node.tag == _CORE_TAG + "null" or not node.value.strip():
            return None
        return [node.value] if is_list else node.value

    def _admit(self, node: yaml.Node, at: Location, *, depth: int) -> None:
        self.values += 1
        self.characters += len(node.value)
        if depth > MAX_DEPTH:
            raise _mistake(node, (), f"Nested more than {MAX_DEPTH} levels deep.")
        if self.values > MAX_VALUES or self.characters > MAX_EXPANDED_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_EXPANDED_CHARACTERS:,} characters"
            raise _mistake(node, (), f"More than {limits}, with aliases expanded.")
        if node.tag not in _PLAIN_TAGS:
            raise _mistake(node, at, "Tags are not read. Put quotes around a value with a !.")

    def _sequence(self, node: yaml.Node, kind: Any, at: Location) -> list[object]:
        items: list[object] = []
        for child in node.value:
            self.lines[*at, len(items)] = child.start_mark.line
            if (item := self.read(child, kind, (*at, len(items)))) is not None:
                items.append(item)
        return items

    def _mapping(self, node: yaml.Node, kind: Any, at: Location) -> dict[str, object]:
        values = {}
        for key, (key_node, child) in self._entries(node, kind, at, depth=len(at)).items():
            self.lines[*at, key] = key_node.start_mark.line
            values[key] = self.read(child, _child_kind(kind, key), (*at, key))
        return {key: value for key, value in values.items() if value is not None}

    def _entries(
        self, node: yaml.Node, kind: Any, at: Location, *, depth: int
    ) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's own keys, over those that it merges in with `<<`."""
        if not isinstance(node, yaml.MappingNode):
            raise _mistake(node, at, "Only keys with values can be merged in with <<.")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key_node, child in node.value:
            if key_node.tag == _CORE_TAG + "merge":
                for source in child.value if isinstance(child, yaml.SequenceNode) else [child]:
                    self._admit(source, at, depth=depth + 1)
                    merged = self._entries(source, kind, at, depth=depth + 1) | merged
                continue
            self._admit(key_node, at, depth=depth)
            key = _key(key_node, kind, at)
            if key in own:
                raise _mistake(key_node, (*at, key), "This key is given twice. Keep one.")
            own[key] = key_node, child
        return merged | own


def _key(node: yaml.Node, kind: Any, at: Location) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise _mistake(node, at, "A key must be plain text.")
    written: str = node.value
    fields = _fields(kind)
    if not fields:
        return written
    key = written.strip().lower().replace("-", "_")
    if key in fields:
        return key
    close = get_close_matches(key[:60], fields, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(fields)}."
    raise _mistake(node, (*at, written), f"Unknown key. {hint}")


def _fields(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {field.alias or key: field.annotation for key, field in kind.model_fields.items()}
    return {}


def _child_kind(kind: Any, key: str) -> Any:
    return get_args(kind)[1] if get_origin(kind) is dict else _fields(kind).get(key)


def _bare(kind: Any) -> Any:
    """The type without its constraints and its `| None`."""
    inner = [argument for argument in get_args(kind) if argument is not NoneType]
    is_optional = get_origin(kind) in (Union, UnionType) and len(inner) == 1
    return _bare(inner[0]) if is_optional or get_origin(kind) is Annotated else kind


def _mistake(node: yaml.Node, at: Location, problem: str) -> Mistake:
    return Mistake(node.start_mark.line, _dotted(at), problem)


def _dotted(at: Location) -> str:
    return ".".join(part[:60] for part in at if isinstance(part, str))
