"""What a linter knows of a file when it asks whether a violation is surely a fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reviews.analysers.syntax_tree import Node, parse
from reviews.analysers.violations import Module, Violation


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The new side of one file."""

    module: Module
    language: str
    before: Sequence[Violation]  # of its old side
    parsed_before: bool  # whether it has an old side, with no syntax error

    @cached_property
    def root(self) -> Node:
        return parse(self.module, self.language)

    def around(self, violation: Violation) -> list[Node]:
        """The innermost first."""
        return self.root.path_to(violation.position)


# Why the code may work all the same, or None if it cannot.
Doubt = Callable[[Violation], str | None]
