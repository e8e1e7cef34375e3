"""What a linter knows of a file when it asks whether a violation is surely a fault."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

from agnus.diffs import Tree
from reviews.analysers.violations import Module, Violation

# The code around a violation. The parser reads past errors, and any version of its language.
Position = tuple[int, int]


@dataclass(frozen=True)
class Node:
    """Keeps its children, since a file can have thousands of violations to look up."""

    raw: SgNode

    @property
    def kind(self) -> str:
        return self.raw.kind()

    @cached_property
    def text(self) -> str:
        return self.raw.text()

    @cached_property
    def children(self) -> list["Node"]:
        return [Node(child) for child in self.raw.children()]

    @cached_property
    def start(self) -> Position:
        start = self.raw.range().start
        return start.line + 1, start.column + 1

    def field(self, name: str) -> str:
        return found.text() if (found := self.raw.field(name)) else ""

    def path_to(self, position: Position) -> list["Node"]:
        """The nodes that hold it, the innermost first."""
        path = [self]
        while place := bisect_right(path[-1].children, position, key=lambda child: child.start):
            path.append(path[-1].children[place - 1])
        return path[::-1]


_KEPT_AS_DATA = re.compile(
    r"(^|/)(test[_-]?data|__(test)?fixtures__|__snapshots__)/"
    r"|(^|/)_*(tests?|testing|specs?)_*/(.*[/_-])?"
    r"((fixtures?|data|cases|samples|resources|inputs?|corpus)/|bad|broken|invalid|malformed"
    r"|syntax_?error)",
    re.IGNORECASE,
)
_NAMED_AS_A_TEST = re.compile(r"^(test_|conftest\.|__init__\.)|(_test|\.test|\.spec)\.\w+$")
_AMONG_TESTS = re.compile(r"(^|/)(tests?/|test_[^/]*$)|_test\.\w+$")
_USES_A_FRAMEWORK = re.compile(
    r"^(import|from) (pytest|unittest|factory|django\.test)\b|^(describe|it|test)\(", re.MULTILINE
)


def is_test_code(module: Module) -> bool:
    return bool(_AMONG_TESTS.search(module.path))


def is_specimen(module: Module, tree: Tree) -> bool:
    """A test is none, wherever it lies, and nor is a module that tests can import."""
    folder, name = posixpath.split(module.path)
    if not (place := _KEPT_AS_DATA.search(module.path)):
        return False
    if _NAMED_AS_A_TEST.search(name) or _USES_A_FRAMEWORK.search(module.text):
        return False
    by_its_name = place.end() > len(folder) + 1
    return by_its_name or tree.read(f"{folder}/__init__.py") is None


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The new side of one file."""

    module: Module
    language: str
    before: Sequence[Violation]  # of its old side
    parsed_before: bool  # whether it has an old side, with no syntax error

    @cached_property
    def root(self) -> Node:
        # Rows are the linters', which end at a lone carriage return too.
        text = self.module.encoded().decode().replace("\r", "\n")
        return Node(SgRoot(text, self.language).root())

    def around(self, violation: Violation) -> list[Node]:
        """The innermost first."""
        return self.root.path_to(violation.position)


# Why the code may work all the same, or None if it cannot.
Doubt = Callable[[Violation], str | None]
