"""Definitions, calls and imports of JavaScript and TypeScript."""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from reviews.context.graph.languages.syntax import Language, dotted, module_name, part
from reviews.context.graph.outline import EVERYTHING, Import

DEFAULT_EXPORT = "default"

_FUNCTION = "[(arrow_function) (function_expression) (generator_function)] @shape"
_SHARED = f"""
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_body (method_definition name: (_) @name) @function)
(variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
(assignment_expression left: (member_expression object: (_) @_exports property: (_) @name)
  right: {_FUNCTION} (#any-of? @_exports "exports" "module.exports")) @function
(class_declaration name: (_) @name) @class
(call_expression function: (identifier) @call)
(call_expression function: (member_expression object: (_) @receiver property: (_) @call))
(new_expression constructor: (identifier) @call)
(new_expression constructor: (member_expression object: (_) @receiver property: (_) @call))
(variable_declarator name: (identifier) @variable value: (_) @type)
(arrow_function parameter: (identifier) @variable)
(shorthand_property_identifier_pattern) @variable
(array_pattern (identifier) @variable)
(for_in_statement left: (identifier) @variable)
(assignment_expression left: (member_expression object: (this) property: (_) @field)
  right: (new_expression) @type)
[(import_statement) (export_statement)] @import
(variable_declarator value: (call_expression function: (identifier) @_require)
  (#eq? @_require "require")) @import
(assignment_expression left: (member_expression) @_exports right: (identifier)
  (#eq? @_exports "module.exports")) @import
"""
_JSX = """
(jsx_opening_element name: (identifier) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (identifier) @call (#match? @call "^[A-Z]"))
"""
_UNTYPED = f"""
(field_definition property: (_) @name value: {_FUNCTION}) @function
(class_heritage (_) @base)
(formal_parameters (identifier) @variable)
(assignment_pattern left: (identifier) @variable)
"""
_TYPED = f"""
(public_field_definition name: (_) @name value: {_FUNCTION}) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(interface_body (method_signature name: (_) @name) @function)
(abstract_method_signature name: (_) @name) @function
(extends_clause value: (_) @base)
(required_parameter pattern: (identifier) @variable type: (_)? @type)
(optional_parameter pattern: (identifier) @variable type: (_)? @type)
(required_parameter (accessibility_modifier) pattern: (identifier) @field type: (_) @type)
(public_field_definition name: (_) @field type: (_) @type)
"""


def _imports(node: Node) -> Iterator[Import]:
    if node.type == "variable_declarator":
        yield from _required(node)
        return
    source = node.child_by_field_name("source")
    module = module_name(source)
    if source and not module:
        return
    kinds = {child.type for child in node.children}
    if "default" in kinds or node.type == "assignment_expression":
        declared = node.child_by_field_name("declaration")
        name = part(declared, "name") if declared else part(node, "value") or part(node, "right")
        yield Import(DEFAULT_EXPORT, "", name)
    elif "*" in kinds:
        yield Import(EVERYTHING, module)
    for clause in node.named_children:
        if clause.type in ("import_clause", "export_clause"):
            yield from _listed(clause, module)


def _listed(clause: Node, module: str) -> Iterator[Import]:
    for each in clause.named_children:
        if each.type == "identifier":
            yield Import(dotted(each), module, DEFAULT_EXPORT)
        elif each.type == "namespace_import":
            yield Import(dotted(each.named_children[-1]), module)
        elif each.type == "named_imports":
            yield from _listed(each, module)
        elif (name := part(each, "name")) and (module or part(each, "alias")):
            yield Import(part(each, "alias") or name, module, name)


def _required(node: Node) -> Iterator[Import]:
    target, call = node.child_by_field_name("name"), node.child_by_field_name("value")
    arguments = call and call.child_by_field_name("arguments")
    if not (target and arguments and arguments.named_child_count):
        return
    if module := module_name(arguments.named_children[0]):
        yield Import(dotted(target), module)
        for each in target.named_children:
            name = part(each, "key") or dotted(each)
            yield Import(part(each, "value") or name, module, name)


JAVASCRIPT = Language(
    name="javascript",
    family="javascript",
    extensions=("js", "jsx", "mjs", "cjs"),
    grammar=("tree_sitter_javascript", "language"),
    query=_SHARED + _UNTYPED + _JSX,
    imports=_imports,
    selves=("this",),
    constructor="constructor",
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    extensions=("ts", "mts", "cts"),
    grammar=("tree_sitter_typescript", "language_typescript"),
    query=_SHARED + _TYPED,
)
TSX = replace(
    JAVASCRIPT,
    name="tsx",
    extensions=("tsx",),
    grammar=("tree_sitter_typescript", "language_tsx"),
    query=_SHARED + _TYPED + _JSX,
)
