"""Java's definitions, calls and imports."""

from collections.abc import Iterator

from tree_sitter import Node

from reviews.context.graph.languages.syntax import Language, dotted
from reviews.context.graph.outline import EVERYTHING, Import

_QUERY = """
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(method_invocation !object name: (_) @call)
(method_invocation object: (_) @receiver name: (_) @call)
(method_reference . (_) @receiver (identifier) @call .)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])
(formal_parameter type: (_) @type name: (_) @variable)
(enhanced_for_statement type: (_) @type name: (_) @variable)
(local_variable_declaration type: (_) @type declarator: (_ name: (_) @variable)
  (#not-eq? @type "var"))
(local_variable_declaration type: (_) @_var declarator: (_ name: (_) @variable value: (_) @type)
  (#eq? @_var "var"))
(field_declaration type: (_) @type declarator: (_ name: (_) @field))
[(import_declaration) (package_declaration)] @import
"""


def _imports(node: Node) -> Iterator[Import]:
    name = next(filter(None, map(dotted, node.named_children)), "")
    if node.type == "package_declaration" or any(c.type == "asterisk" for c in node.children):
        yield Import(EVERYTHING, name)
    else:
        package, _, last = name.rpartition(".")
        yield Import(last, package, last)


JAVA = Language(
    name="java",
    family="java",
    extensions=("java",),
    grammar=("tree_sitter_java", "language"),
    query=_QUERY,
    imports=_imports,
    selves=("this",),
)
