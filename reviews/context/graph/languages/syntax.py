"""What a language tells the parser, and ways to read names from its nodes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tree_sitter import Node

from reviews.context.graph.outline import Import

MAX_NAME = 200
_DOTTED = re.compile(r"[\w$#]+(\.[\w$#]+)*")
_MODULE = re.compile(r"[\w@~$./-]+")
_TYPE = re.compile(r"[:&*\s]*([\w$.]+)(<.*>)?(\s*\|\s*(None|null|undefined))*", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Language:
    """`query` has one pattern for each of these, with the captures in brackets optional.

    @function or @class, @name, [@shape: holds the parameters], [@owner]
    @base: a superclass of the class around it
    @call: the name, [@receiver]
    @variable, [@type]; or @field, @type: one that is reached through self
    @import: handed to `imports`
    """

    name: str
    family: str  # languages of one family can call each other
    extensions: tuple[str, ...]
    grammar: tuple[str, str]  # a module, and its function
    query: str
    imports: Callable[[Node], Iterable[Import]]
    selves: tuple[str, ...] = ()
    constructor: str = ""


def text(node: Node | None) -> str:
    """Empty for a node too long to be a name, which keeps chained calls linear."""
    if node is None or node.end_byte - node.start_byte > MAX_NAME:
        return ""
    return (node.text or b"").decode(errors="replace")


def dotted(node: Node | None) -> str:
    written = text(node)
    is_name = node and _DOTTED.fullmatch(written) and not written[0].isdigit()
    return written if is_name else ""


def type_name(node: Node | None) -> str:
    """`Cart`, from `*Cart`, `Cart<T>` or `Cart | None`."""
    found = _TYPE.fullmatch(text(node))
    return found[1] if found and not found[1][0].isdigit() else ""


def module_name(node: Node | None) -> str:
    """Empty for an address, which may hold credentials."""
    written = text(node).strip("\"'`")
    return written if _MODULE.fullmatch(written) else ""


def part(node: Node, name: str) -> str:
    return dotted(node.child_by_field_name(name))
