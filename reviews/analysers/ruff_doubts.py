"""Why Python that breaks one of ruff's blocking rules may work, or be meant to fail."""

import re
import unicodedata
from collections.abc import Sequence

from reviews.analysers.doubts import Doubt, Subject
from reviews.analysers.ruff_names import UNDEFINED, Names
from reviews.analysers.syntax_tree import Node
from reviews.analysers.violations import SYNTAX_ERROR, Violation

_EXPECTS_AN_ERROR = re.compile(r"\b(raises|assert_?[rR]aises\w*|suppress|xfail)\b")
_NAME_ERRORS = re.compile(r"\b(NameError|UnboundLocalError|Exception)\b")
_REORDERS_TEXT = re.compile("[\u202a-\u202e\u2066-\u2069]")


def doubts_about(subject: Subject, target: tuple[int, int] | None) -> Doubt:
    names = Names(subject, target)

    def doubt(violation: Violation) -> str | None:
        if violation.code == SYNTAX_ERROR:
            return None
        around = subject.around(violation)
        if _is_meant_to_raise(violation, around):
            return "the code around it expects an error"
        if violation.code == UNDEFINED:
            return names.doubt(violation)
        if violation.code in ("F704", "PLE1142") and names.is_notebook:
            return "a notebook may await outside a function"
        return _overreach(violation, around, subject.module.lines[violation.line - 1])

    return doubt


def _is_meant_to_raise(violation: Violation, around: Sequence[Node]) -> bool:
    if violation.code not in (UNDEFINED, "F823"):
        # The faulty class or function is often defined first, and tried further down.
        functions = [node for node in around if node.kind == "function_definition"]
        blocks = functions or [node for node in around if node.kind == "with_statement"]
        return bool(blocks and _EXPECTS_AN_ERROR.search(blocks[-1].text))
    kinds = [node.kind for node in around]
    if kinds[:2] == ["identifier", "expression_statement"] and "try_statement" in kinds:
        return True  # a name alone does nothing else
    expectations = [
        node.children[1].text if node.kind == "with_statement" else node.text
        for node in around
        if node.kind in ("with_statement", "call")
    ]
    return any(
        _EXPECTS_AN_ERROR.search(each) and _NAME_ERRORS.search(each) for each in expectations
    )


def _overreach(violation: Violation, around: Sequence[Node], line: str) -> str | None:
    """Rules that also match code which works."""
    nearest = {node.kind: node for node in reversed(around)}
    match violation.code:
        case "PLE0101" if node := nearest.get("return_statement"):
            if node.children[-1].kind == "call":
                return "the call may return None"
        case "PLE0302" if node := nearest.get("function_definition"):
            if node.field("body").partition("#")[0].strip() == "...":
                return "the method is only declared"
        case "PLW0177" if node := nearest.get("comparison_operator"):
            is_equality = any(child.kind in ("==", "!=") for child in node.children)
            is_tested = "assert" in nearest.get("function_definition", node).text
            if is_tested or "assert_statement" in nearest or not is_equality:
                return "it may test identity, or how NaN compares"
        case "PLE2502" if not _REORDERS_TEXT.search(line):
            # Marks can swap the parts between two strings, but not those of one.
            is_one_string = "#" not in line and sum(map(line.count, "\"'")) == 2
            if is_one_string or any(map(_is_right_to_left, line)):
                return "right-to-left text needs such marks"
    return None


def _is_right_to_left(character: str) -> bool:
    return character.isalpha() and unicodedata.bidirectional(character) in ("R", "AL")
