"""Who calls whom: the code around a change, read with tree-sitter."""
