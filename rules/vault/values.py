"""What reading rule files gives."""

from dataclasses import dataclass
from typing import Self

from rules.values import RuleContent, Standard, short_hash


@dataclass(frozen=True, kw_only=True)
class Problem:
    path: str
    line: int  # from 1; 0 for the file as a whole
    message: str
    hides_rules: bool = True  # whether rules that the file holds may be missing because of it

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else self.path
        return f"{place}: {self.message}"


@dataclass(frozen=True, kw_only=True)
class Home:
    """Where an exported rule belongs. Only an import reads it."""

    organisation: str = ""
    repository: str = ""
    overrides: str = ""


@dataclass(frozen=True, kw_only=True)
class Bullet:
    """Where a rule stands in a page, as ranges of lines counted from 0."""

    statement: range
    parts: tuple[range, ...]  # the list item, and the examples that follow it
    lead: str = ""  # the words that its statement takes from above, such as "Never: "


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A rule as one file gives it."""

    id: str
    named: bool  # the file gives the id
    content: RuleContent
    version: str
    path: str
    line: int = 1
    home: Home = Home()
    bullet: Bullet | None = None

    @property
    def spare_id(self) -> str:
        """For when another rule came to the same id."""
        mark = f"{self.path} {self.content.statement}" if self.bullet else self.path
        return f"{self.id[:90]}-{short_hash(mark)}"


@dataclass(frozen=True, kw_only=True)
class Reading:
    entries: tuple[Entry, ...] = ()
    problems: tuple[Problem, ...] = ()

    @classmethod
    def broken(cls, path: str, line: int, message: str) -> Self:
        return cls(problems=(Problem(path=path, line=line, message=message),))


@dataclass(frozen=True, kw_only=True)
class Vault:
    standards: tuple[Standard, ...] = ()  # of every status
    problems: tuple[Problem, ...] = ()

    @property
    def broken_paths(self) -> frozenset[str]:
        return frozenset(problem.path for problem in self.problems if problem.hides_rules)
