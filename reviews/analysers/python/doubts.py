"""Why Python that breaks one of ruff's blocking rules may work, or be meant to fail."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice

from reviews.analysers.doubts import Doubt, Node, Subject, is_test_code
from reviews.analysers.python.names import UNDEFINED, Names
from reviews.analysers.violations import SYNTAX_ERROR, Module, Violation

_MAGIC = re.compile(r"\s*([\w, ]+= *)?(%{1,2}[a-z]\w*(\s|$)|![\w./$])|\s*[\w.]+\?{1,2}$")
_STRING = re.compile(r""""[^"]*"?|'[^']*'?""")
_PYTHON_2_SHEBANG = re.compile(r"#!.*\bpython2")
_PYTHON_2 = re.compile(
    r"""(^|[:;]) *(print|exec) +[\w"'>\[]|^raise [\w.]+ *,|^except [\w.]+ *, *\w+ *:|<>"""
    r"""|\b(0\d+|(\d+|0x[\da-fA-F]+)L)\b|\bur["']|`[\w.]+`|\b(def \w+\(|lambda )(\w+, *)*\("""
)
_PYTHON_3 = re.compile(r"""[ (]f["']\S|^ *async def |\) *-> *\w.*:$""", re.MULTILINE)


def excuses(module: Module, errors: Sequence[Violation], parsed_before: bool) -> list[str | None]:
    """For each syntax error, the language in which it would be none."""
    could_be_old = not parsed_before and not _PYTHON_3.search(module.text)
    code = _STRING.sub('""', errors[0].text).partition("#")[0]
    if (could_be_old or _PYTHON_2_SHEBANG.match(module.text)) and _PYTHON_2.search(code):
        return ["it is written in Python 2"] * len(errors)
    # The parser finds its way again after a magic, so a fault further on still shows.
    magics = {each.line for each in errors if _MAGIC.match(each.text)}
    return [
        "it uses IPython's magics" if magics & {each.line, each.line - 1} else None
        for each in errors
    ]


_ATTEMPTS = ("with_statement", "try_statement", "call")
_EXPECTS = r"\b(raises|assert_?[rR]aises\w*|suppress|xfail)\b"
_EXPECTS_AN_ERROR = re.compile(rf"{_EXPECTS}|\bexcept \(?(Type|Value)Error\b")
_EXPECTS_A_NAME_ERROR = re.compile(
    rf"({_EXPECTS}|\bexcept\b).{{0,80}}\b(NameError|UnboundLocalError)\b"
)
_ODDITIES = re.compile(r"PLE010[01]|PLE03\d\d|PLW0177|B002")  # of special methods and operators
_OF_ANY_TYPE = ("identifier", "attribute", "call", "subscript", "parenthesized_expression")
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
        if _ODDITIES.fullmatch(violation.code) and is_test_code(subject.module):
            return "tests do such things on purpose"
        if violation.code in ("F704", "PLE1142") and names.is_notebook:
            return "a notebook may await outside a function"
        return _overreach(violation, around, subject.module.lines[violation.line - 1])

    return doubt


def _is_meant_to_raise(violation: Violation, around: Sequence[Node]) -> bool:
    # The faulty class or function is often defined first, and tried further down.
    functions = [node for node in around if node.kind == "function_definition"]
    blocks = functions or [node for node in around if node.kind in _ATTEMPTS]
    code = blocks[-1].text if blocks else ""
    if violation.code not in (UNDEFINED, "F823"):
        return bool(_EXPECTS_AN_ERROR.search(code))
    kinds = [node.kind for node in around]
    if kinds[:2] == ["identifier", "expression_statement"] and "try_statement" in kinds:
        return True  # a name alone does nothing else
    return bool(_EXPECTS_A_NAME_ERROR.search(code))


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
            if not any(child.kind in ("==", "!=") for child in node.children):
                return "it tests identity"
        case "F507" if " 0 placeholder" in violation.message:
            operations = (node for node in around if node.kind == "binary_operator")
            if any(node.children[-1].kind in _OF_ANY_TYPE for node in islice(operations, 1)):
                return "the value may be a mapping"
        case "PLE2502" if _only_marks_direction(line):
            return "right-to-left text needs such marks"
    return None


def _only_marks_direction(line: str) -> bool:
    # Marks can swap the parts between two strings, but not those of one.
    is_one_string = "#" not in line and sum(map(line.count, "\"'")) == 2
    letters = filter(str.isalpha, line)
    is_right_to_left = any(unicodedata.bidirectional(each) in ("R", "AL") for each in letters)
    return (is_one_string or is_right_to_left) and not _REORDERS_TEXT.search(line)
