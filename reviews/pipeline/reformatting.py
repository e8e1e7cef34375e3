"""Whether a file's change is only layout, or the order of its imports."""

import re
from collections import Counter
from collections.abc import Iterator

from ast_grep_py import SgNode

from agnus.diffs import Change, FileDiff, LineKind
from agnus.diffs.sizes import MAX_LINE_CHARACTERS, too_large_to_parse
from rules.languages import grammar_of
from rules.queries import parse

_GRAMMARS = {"python", "javascript", "typescript", "tsx", "go", "java"}
_IMPORTS = {"import_statement", "import_from_statement", "import_declaration"}
# The tree's shape already says what these do.
_LAYOUT = {"(", ")", ";", '"', "'", "\n", "line_continuation", "string_end"}
_WRAPPERS = {"parenthesized_expression", "import_spec_list"}
# Here a comma makes a tuple or a hole.
_COMMA_MATTERS = {"subscript", "array", "array_pattern"}
_TEXTS = {"string_content", "template_string", "interpreted_string_literal", "string_literal"}
_WORD = re.compile(r"\w+")


def only_reformats(file: FileDiff, change: Change) -> bool:
    grammar = grammar_of(file.path)
    if not (file.old_path and grammar in _GRAMMARS and _same_words(file)):
        return False
    before, after = change.before.read(file.old_path), change.after.read(file.path)
    if before is None or after is None or too_large_to_parse(before) or too_large_to_parse(after):
        return False
    try:
        old, new = _meaning(parse(before, grammar)), _meaning(parse(after, grammar))
    except RecursionError:
        return False
    return old == new and "ERROR" not in new


def _same_words(file: FileDiff) -> bool:
    """Cheap, and false for nearly every real change, which is then never parsed."""
    words: dict[LineKind, Counter[str]] = {kind: Counter() for kind in LineKind}
    for line in file.lines():
        words[line.kind].update(_WORD.findall(line.text[:MAX_LINE_CHARACTERS]))
    return words[LineKind.ADDED] == words[LineKind.REMOVED]


def _meaning(root: SgNode) -> list[str]:
    """The tree as a list, with each unbroken run of imports sorted."""
    meaning: list[str] = []
    imports: list[str] = []
    for statement in root.children():
        if statement.kind() in _IMPORTS:
            imports.append(_import(statement))
        else:
            meaning += [*sorted(imports), *_tokens(statement)]
            imports = []
    return meaning + sorted(imports)


def _import(statement: SgNode) -> str:
    """What it imports, in any order, but each name with its own alias and source."""
    lists = {"import_clause", "named_imports", "import_spec_list"}

    def parts(node: SgNode) -> Iterator[str]:
        for child in node.named_children():
            yield from parts(child) if child.kind() in lists else [" ".join(_tokens(child))]

    source = statement.field("module_name")
    return f"{source.text() if source else ''} {sorted(parts(statement))}"


def _tokens(node: SgNode, parent: str = "") -> Iterator[str]:
    kind = node.kind()
    if kind in _LAYOUT or (
        kind == "," and (parent not in _COMMA_MATTERS or _is_spare(node, parent))
    ):
        return
    if kind == "ERROR":
        yield kind
    elif node.is_leaf() or kind in _TEXTS:
        yield node.text().replace("'", '"') if kind == "string_start" else node.text()
    else:
        inner = (token for child in node.children() for token in _tokens(child, kind))
        yield from inner if kind in _WRAPPERS else (f"<{kind}", *inner, ">")


def _is_spare(comma: SgNode, parent: str) -> bool:
    previous = comma.prev()
    return parent != "subscript" and previous is not None and previous.is_named()
