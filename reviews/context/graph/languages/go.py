"""Go's definitions, calls and imports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from reviews.context.graph.languages.syntax import Language, module_name, text
from reviews.context.graph.outline import EVERYTHING, Import

_QUERY = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: [
  (type_identifier) @owner
  (generic_type type: (_) @owner)
  (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name) @function
(type_spec name: (_) @name) @class
(method_elem name: (_) @name) @function
(field_declaration !name type: (_) @base)
(call_expression function: (identifier) @call)
(call_expression function: (selector_expression operand: (_) @receiver field: (_) @call))
(parameter_declaration name: (_) @variable type: (_) @type)
(var_spec name: (identifier) @variable type: (_)? @type)
(short_var_declaration left: (expression_list . (identifier) @variable)
  right: (expression_list . (_) @type))
(short_var_declaration left: (expression_list (_) . (identifier) @variable))
(range_clause left: (expression_list (identifier) @variable))
(import_spec) @import
"""


def _imports(node: Node) -> Iterator[Import]:
    if module := module_name(node.child_by_field_name("path")):
        usual = re.sub(r"/v\d+$", "", module).rpartition("/")[2]
        alias = text(node.child_by_field_name("name")) or usual
        yield Import(EVERYTHING if alias == "." else alias, module)


GO = Language(
    name="go",
    family="go",
    extensions=("go",),
    grammar=("tree_sitter_go", "language"),
    query=_QUERY,
    imports=_imports,
)
