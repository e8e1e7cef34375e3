"""Whether a file's change is provably only layout. In any doubt, it is not."""

import ast
import io
import re
import tokenize
import warnings
from collections import Counter
from collections.abc import Iterator

from ast_grep_py import SgNode

from agnus.diffs import Change, FileDiff, LineKind
from agnus.diffs.sizes import MAX_LINE_CHARACTERS, too_large_to_parse
from rules.patterns.languages import grammar_of
from rules.patterns.queries import parse

_GRAMMARS = {"python", "javascript", "typescript", "tsx", "go", "java"}
# Spacing counts inside these.
_VERBATIM = re.compile(r"string|template|regex|comment|jsx_text|text_block|(rune|character)_lit")
_CLOSERS = {")", "]", "}"}
_WORD = re.compile(r"\w+")
# A comment that a tool obeys means something by where it stands.
_DIRECTIVE = re.compile(r"//go:|\+build|import \"C\"|@ts-|coding[:=]|^#!")


def only_reformats(file: FileDiff, change: Change) -> bool:
    grammar = grammar_of(file.path)
    is_in_place = file.old_path == file.path and not file.mode_change
    if not (is_in_place and grammar in _GRAMMARS and _same_words(file)):
        return False
    before, after = change.before.read(file.path), change.after.read(file.path)
    if before is None or after is None or too_large_to_parse(before) or too_large_to_parse(after):
        return False
    if any(_DIRECTIVE.search(line.text) for line in file.lines()):
        return False
    try:
        return _meaning(before, grammar) == _meaning(after, grammar)
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return False


def _same_words(file: FileDiff) -> bool:
    """Cheap, and false for nearly every real change, which is then never parsed."""
    words: dict[LineKind, Counter[str]] = {kind: Counter() for kind in LineKind}
    for line in file.lines():
        words[line.kind].update(_WORD.findall(line.text[:MAX_LINE_CHARACTERS]))
    return words[LineKind.ADDED] == words[LineKind.REMOVED]


def _meaning(text: str, grammar: str) -> list[str]:
    if grammar == "python":
        with warnings.catch_warnings(action="ignore"):
            return [ast.dump(ast.parse(text)), *_comments(text)]
    return list(_tokens(parse(text, grammar)))


def _comments(text: str) -> Iterator[str]:
    """Each with the number of names before it. Tools obey comments, by where they stand."""
    names = 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        names += token.type == tokenize.NAME
        if token.type == tokenize.COMMENT:
            yield f"{names} {token.string.lstrip('# ').rstrip()}"


def _tokens(node: SgNode) -> Iterator[str]:
    """The tree's shape, and every character of it that is not layout."""
    kind, text = node.kind(), node.text()
    if kind == "ERROR" or (node.is_leaf() and not text and node.parent()):
        raise SyntaxError(kind)
    if kind == "string" and not re.search("['\"]", text[1:-1]):
        yield f"'{text[1:-1]}'"
    elif node.is_leaf() or _VERBATIM.search(kind):
        yield text
    else:
        children = node.children()
        if "".join(text.split()) != "".join("".join(each.text().split()) for each in children):
            yield text  # the grammar keeps some of it out of the tree
        yield f"<{kind}"
        for child in children:
            yield from () if _is_spare(child) else _tokens(child)
        yield ">"


def _is_spare(node: SgNode) -> bool:
    """A separator with nothing after it to separate, or a line break that the tree shows."""
    kind, previous, following = node.kind(), node.prev(), node.next()
    if kind == ",":
        is_last = following is not None and following.kind() in _CLOSERS
        return is_last and previous is not None and previous.is_named()
    return kind == "\n" or (kind == ";" and previous is not None and following is None)
