"""The code around a violation. The parser reads past errors, and any version of its language."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

from reviews.analysers.violations import Module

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


def parse(module: Module, language: str) -> Node:
    # Rows are the linters', which end at a lone carriage return too.
    return Node(SgRoot(module.encoded().decode().replace("\r", "\n"), language).root())
