"""Python's definitions, calls and imports."""

from collections.abc import Iterator

from tree_sitter import Node

from reviews.context.graph.languages.syntax import Language, dotted, module_name, part
from reviews.context.graph.outline import EVERYTHING, Import

_QUERY = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))
(call function: (identifier) @call)
(call function: (attribute object: (_) @receiver attribute: (_) @call))
(decorator (identifier) @call)
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_parameter (identifier) @variable type: (_) @type)
(typed_default_parameter name: (_) @variable type: (_) @type)
(assignment left: (identifier) @variable type: (_) @type)
(assignment left: (identifier) @variable !type right: (_) @type)
(assignment left: (attribute object: (identifier) @_self attribute: (_) @field)
  right: (call) @type (#eq? @_self "self"))
(for_statement left: (identifier) @variable)
(for_in_clause left: (identifier) @variable)
(pattern_list (identifier) @variable)
(as_pattern_target (identifier) @variable)
[(import_statement) (import_from_statement)] @import
"""


def _imports(node: Node) -> Iterator[Import]:
    module = module_name(node.child_by_field_name("module_name"))
    if any(child.type == "wildcard_import" for child in node.named_children):
        yield Import(EVERYTHING, module)
    for each in node.children_by_field_name("name"):
        name, alias = part(each, "name") or dotted(each), part(each, "alias")
        if module:
            yield Import(alias or name, module, name)
        else:
            package = name.partition(".")[0]
            yield Import(alias, name) if alias else Import(package, package)


PYTHON = Language(
    name="python",
    family="python",
    extensions=("py",),
    grammar=("tree_sitter_python", "language"),
    query=_QUERY,
    imports=_imports,
    selves=("self", "cls"),
    constructor="__init__",
)
