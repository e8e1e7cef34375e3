"""Why a name that ruff finds undefined may be there when the code runs, or never be looked up."""

import re
from collections.abc import Sequence
from functools import cached_property

from reviews.analysers import templates
from reviews.analysers.doubts import Node, Subject
from reviews.analysers.violations import Violation

UNDEFINED = "F821"

_FROM_A_HOST = {"get_ipython", "get_config", "__IPYTHON__", "reveal_type", "reveal_locals"}
_FROM_PYTHON_2 = re.compile(
    "basestring|buffer|cmp|execfile|file|long|raw_input|reduce|reload|unichr|unicode|xrange"
)
_SUPPORTS_PYTHON_2 = re.compile(
    r"\A#!.*\bpython2|^from __future__ import (?!annotations)|^(import|from) six\b", re.MULTILINE
)
_NOTEBOOK = re.compile(r"\A# Databricks notebook source|^get_ipython\(\)\.", re.MULTILINE)
_DEFERS_ANNOTATIONS = re.compile(r"^from __future__ import .*\bannotations\b", re.MULTILINE)
_ENVIRONMENT_CHECK = re.compile(
    r"version_info|hexversion|sys\.version|(?i:(?<![a-z])py(thon)?_?(version|major|[23]))"
    r"|TYPE_CHECKING|^(False|0)$|\bin (globals|locals|vars|dir)\(|builtins"
)
_INJECTION = re.compile(
    r"\b(globals|vars|locals)\(\)(\.update\(|\.setdefault\(|\[[^\n=]{1,200}\] *=[^=])"
    r"|[=,(] *globals\(\) *[,)\n]|^ *(exec|execfile)\(|\bsetattr\((sys\.modules|_*builtins)"
    r"|\bbuiltins_*\.(\w+ *=[^=]|__dict__)|\bgettext\.install\(|\bglobal_enum\b|\._convert_\(",
    re.MULTILINE,
)
_TOO_NEW = "requires-python"  # ruff's hint for a builtin that the target version lacks
_SCOPES = ("function_definition", "lambda", "module")
_BRANCHES = ("if_statement", "elif_clause", "while_statement")


def name_in(violation: Violation) -> str:
    return violation.message.split("`")[1]


class Names:
    def __init__(self, subject: Subject, target: tuple[int, int] | None) -> None:
        self._subject, self._target, self._text = subject, target, subject.module.text
        self._used_before = {name_in(each) for each in subject.before if each.code == UNDEFINED}

    @cached_property
    def is_notebook(self) -> bool:
        return bool(_NOTEBOOK.search(self._text))

    def doubt(self, violation: Violation) -> str | None:
        name, around = name_in(violation), self._subject.around(violation)
        if name in self._used_before:
            return "the file already used this name without defining it"
        if self._is_never_evaluated(around):
            return "the name is only read by a type checker"
        if name in self._probed or any(map(_is_guard, around)):
            return "a check of the environment guards the name"
        if name in _FROM_A_HOST or self.is_notebook:
            return "the program that runs the file may provide the name"
        is_old = _FROM_PYTHON_2.fullmatch(name) and self._supports_python_2
        if is_old or _TOO_NEW in violation.message:
            return "another version of Python provides the name"
        if self._injects:
            return "the file defines names as it runs"
        if templates.has_tag(violation.text) and [node.kind for node in around].count("set") > 1:
            return templates.TEMPLATE
        if self._is_bound_in_time(name, around):
            return "the name may be defined by the time that the line runs"
        return None

    def _is_never_evaluated(self, around: Sequence[Node]) -> bool:
        kinds = [node.kind for node in around]
        if self._subject.module.path.lower().endswith(".pyi"):
            return "type" in kinds or "string" in kinds
        if "string" in kinds and "interpolation" not in kinds:
            return True
        if "type" not in kinds:
            return False
        scope = next(kind for kind in kinds if kind in (*_SCOPES, "class_definition"))
        return self._defers or ("assignment" in kinds and scope == "function_definition")

    @cached_property
    def _defers(self) -> bool:
        return (self._target or (3, 0)) >= (3, 14) or bool(_DEFERS_ANNOTATIONS.search(self._text))

    @cached_property
    def _supports_python_2(self) -> bool:
        return (self._target or (3, 0)) < (3, 0) or bool(_SUPPORTS_PYTHON_2.search(self._text))

    @cached_property
    def _injects(self) -> bool:
        return bool(_INJECTION.search(self._text))

    @cached_property
    def _probed(self) -> set[str]:
        """Those that the file tries, to see whether they exist."""
        tries = map(Node, self._subject.root.raw.find_all(kind="try_statement"))
        return {
            name
            for each in tries
            if _is_probe(each)
            for name in re.findall(r"\w+", each.field("body"))
        }

    def _is_bound_in_time(self, name: str, around: Sequence[Node]) -> bool:
        """Ruff reads a scope once, from top to bottom, and a function after all around it."""
        word = re.escape(name)
        if name in self._shared:
            return True
        if any(at > around[0].start for at in self._deletions.get(name, ())):
            return True
        assigned = re.compile(rf"^[ \t]*(\w+, *)*{word}(, *\w+)* *=[^=]", re.MULTILINE)
        loops = [node for node in around if node.kind in ("for_statement", "while_statement")]
        # On the first pass it is undefined, so only a use under a condition can work.
        under = [node.kind for node in around[: around.index(loops[-1])]] if loops else []
        is_conditional = {"if_statement", "conditional_expression"}.intersection(under)
        return bool(is_conditional and assigned.search(loops[-1].text))

    @cached_property
    def _shared(self) -> set[str]:
        statements = self._subject.root.raw.find_all(kind="nonlocal_statement")
        return {name.text() for each in statements for name in each.children()}

    @cached_property
    def _deletions(self) -> dict[str, list[tuple[int, int]]]:
        found: dict[str, list[tuple[int, int]]] = {}
        for each in map(Node, self._subject.root.raw.find_all(kind="delete_statement")):
            for name in re.split(r"[\s,()]+", each.text)[1:]:
                found.setdefault(name, []).append(each.start)
        return found


def _is_guard(node: Node) -> bool:
    if node.kind in _BRANCHES:
        condition = node.field("condition")
    elif node.kind == "conditional_expression":
        condition = "".join(child.text for child in node.children[2:3])
    else:
        condition = node.field("left") if node.kind == "boolean_operator" else ""
    return bool(_ENVIRONMENT_CHECK.search(condition))


def _is_probe(attempt: Node) -> bool:
    handlers = [
        child.text.partition(":")[0] for child in attempt.children if child.kind == "except_clause"
    ]
    only_looks = re.fullmatch(r"(\w+ *= *)?\w+", attempt.field("body"))
    catches_all = any(re.fullmatch(r"except( Exception)?", each) for each in handlers)
    return any("NameError" in each for each in handlers) or bool(only_looks and catches_all)
