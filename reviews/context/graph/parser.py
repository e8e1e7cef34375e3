"""From a file's text to its outline."""

import hashlib
import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import tree_sitter
from tree_sitter import Node, Parser, QueryCursor

from reviews.context.graph.languages import language_of
from reviews.context.graph.languages.syntax import MAX_NAME, Language, dotted, text, type_name
from reviews.context.graph.outline import SELF, SUPER, UNKNOWN, Definition, Import, Outline

VERSION = 1  # raise it when outlines change, so that stored ones are made again
MAX_CHARACTERS = 500_000
MAX_MEAN_LINE = 500  # beyond this a file is minified, or data
MAX_DEPTH = 150  # of the syntax tree; what lies deeper is not read

_MAKERS = {
    "call": "function",
    "new_expression": "constructor",
    "composite_literal": "type",
    "object_creation_expression": "type",
}
_SIGNATURE = ("type_parameters", "parameters", "parameter", "return_type", "result", "type")


def is_worth_parsing(source: str) -> bool:
    return len(source) <= min(MAX_CHARACTERS, MAX_MEAN_LINE * (source.count("\n") + 10))


def outline_of(path: str, source: str | None) -> Outline:
    """Empty for a file that is absent, too large or in another language."""
    language = language_of(path)
    if not (source and language and is_worth_parsing(source)):
        return Outline()
    grammar, query = _compiled(language)
    tree = Parser(grammar).parse(source.encode(errors="replace"))
    cursor = QueryCursor(query, match_limit=1000)
    cursor.set_max_start_depth(MAX_DEPTH)
    matches = [
        {name: nodes[0] for name, nodes in captures.items()}
        for _, captures in cursor.matches(tree.root_node)
        if captures
    ]
    reader = _Reader(language)
    for match in sorted(matches, key=_start):
        reader.read(match)
    return reader.outline()


@cache
def _compiled(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, function = language.grammar
    grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
    return grammar, tree_sitter.Query(grammar, language.query)


def _start(match: Mapping[str, Node]) -> int:
    return min(node.start_byte for node in match.values())


@dataclass(kw_only=True)
class _Scope:
    name: str = ""
    end: float = float("inf")
    is_class: bool = False
    bases: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # with their types
    fields: dict[str, str] = field(default_factory=dict)


class _Reader:
    """Takes the matches in the order of the file."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._scopes: tuple[_Scope, ...] = (_Scope(),)
        self._definitions: list[Definition] = []
        self._imports: list[Import] = []
        self._calls: list[tuple[str, str, int, Sequence[_Scope]]] = []

    def read(self, match: Mapping[str, Node]) -> None:
        start = _start(match)
        while self._scopes[-1].end <= start:
            self._scopes = self._scopes[:-1]
        if "call" in match:
            node, receiver = match["call"], _receiver(match.get("receiver"))
            self._calls.append((dotted(node), receiver, node.start_point[0] + 1, self._scopes))
        elif "variable" in match:
            _bind(self._scopes[-1].variables, match["variable"], match.get("type"))
        elif "field" in match:
            if owner := _nearest_class(self._scopes):
                _bind(owner.fields, match["field"], match["type"])
        elif "base" in match:
            self._scopes[-1].bases.append(type_name(match["base"]))
        elif "import" in match:
            self._imports += [i for i in self._language.imports(match["import"]) if i.alias]
        elif "name" in match:
            self._define(match)

    def outline(self) -> Outline:
        # A variable that holds a function or a required module hides nothing.
        known = {each.name for each in self._definitions}
        imported = {each.alias for each in self._imports}
        calls: dict[str, list[tuple[str, int]]] = {}
        for name, written, line, scopes in self._calls:
            head = written.partition(".")[0] or name
            holder = self._holder(head, scopes)
            if holder and (
                f"{holder.name}.{head}".lstrip(".") in known
                or (not holder.name and head in imported)
            ):
                holder = None
            if name and (written or not holder or self._language.family == "java"):
                calls.setdefault(name, []).append((self._typed(written, holder, scopes), line))
        return Outline(definitions=self._definitions, imports=self._imports, calls=calls)

    def _define(self, match: Mapping[str, Node]) -> None:
        node, short = match.get("function") or match["class"], dotted(match["name"])
        owner = dotted(match.get("owner")) or self._scopes[-1].name
        name = f"{owner}.{short}" if owner else short
        if not short or len(name) > 2 * MAX_NAME:
            return
        scope = _Scope(name=name, end=node.end_byte, is_class="class" in match)
        self._scopes += (scope,)
        parent = node.parent if self._language.family == "python" else None
        whole = parent if parent and parent.type == "decorated_definition" else node
        self._definitions.append(
            Definition(
                name=name,
                start=whole.start_point[0] + 1,
                line=match["name"].start_point[0] + 1,
                end=node.end_point[0] + 1,
                signature=_signature(match.get("shape", node), is_class=scope.is_class),
                is_class=scope.is_class,
                bases=scope.bases,
            )
        )

    @staticmethod
    def _holder(variable: str, scopes: Sequence[_Scope]) -> _Scope | None:
        for scope in reversed(scopes):
            if variable in scope.variables and (scope is scopes[-1] or not scope.is_class):
                return scope
        return None

    def _typed(self, written: str, holder: _Scope | None, scopes: Sequence[_Scope]) -> str:
        head, _, rest = written.partition(".")
        owner = _nearest_class(scopes)
        fields = owner.fields if owner else {}
        if head in self._language.selves:
            return fields.get(rest, UNKNOWN) if rest else SELF
        if holder and written:
            return UNKNOWN if rest else holder.variables[head]
        return fields.get(written, written) if self._language.family == "java" else written


def _nearest_class(scopes: Sequence[_Scope]) -> _Scope | None:
    return next((scope for scope in reversed(scopes) if scope.is_class), None)


def _bind(types: dict[str, str], variable: Node, value: Node | None) -> None:
    kind = _made_type(value) if value else ""
    if value and not kind and ("type" in value.type and value.type != "typeof"):
        kind = type_name(value)
    name = dotted(variable)
    types[name] = kind if kind and types.get(name, kind) == kind else UNKNOWN


def _made_type(value: Node) -> str:
    """`Cart`, from `Cart()`, `new Cart()`, `&Cart{}` or Go's customary `NewCart()`."""
    if value.type == "unary_expression":
        value = value.child_by_field_name("operand") or value
    if value.type == "call_expression":
        package, dot, name = dotted(value.child_by_field_name("function")).rpartition(".")
        return f"{package}{dot}{name[3:]}" if name.startswith("New") and name[3:] else ""
    maker = _MAKERS.get(value.type)
    return type_name(value.child_by_field_name(maker)) if maker else ""


def _receiver(node: Node | None) -> str:
    if node is None:
        return ""
    name = dotted(node) or _made_type(node)
    if name == "super":
        # `super(Other, self)` may start its search anywhere.
        return SUPER if text(node) in ("super", "super()") else UNKNOWN
    return name or UNKNOWN


def _signature(node: Node, *, is_class: bool) -> str:
    """The same after reformatting, or after a comment among the parameters is edited."""
    fields = _SIGNATURE[:2] if is_class else _SIGNATURE
    parts = [each for each in map(node.child_by_field_name, fields) if each]
    tokens = [
        token.text or b""
        for each in parts
        for token in each.children or [each]
        if not token.is_extra and token.type not in (",", "(", ")")
    ]
    if any(text(child) == "async" for child in node.children[:3]):
        tokens.append(b"async")
    written = b"".join(b",".join(tokens).split()).replace(b"'", b'"')
    return hashlib.sha256(written).hexdigest()[:8]
