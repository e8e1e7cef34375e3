"""What a tool says about a piece of code, before it is known to be new."""

from dataclasses import dataclass
from functools import cached_property

from agnus.diffs import split_lines
from agnus.vocabulary import Category, Severity
from reviews.core.finding import Finding, Source

SYNTAX_ERROR = "invalid-syntax"


@dataclass(frozen=True, kw_only=True)
class Module:
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text) or [""]

    @cached_property
    def _line_of_row(self) -> list[int]:
        # Most tools also end a line at a lone carriage return. Git does not.
        numbered = enumerate(self.lines, 1)
        return [number for number, line in numbered for _ in range(line.count("\r") + 1)]

    def line_at(self, row: int) -> int:
        return self._line_of_row[min(max(row, 1), len(self._line_of_row)) - 1]

    def excerpt(self, line: int) -> str:
        return self.lines[line - 1][:500].strip()

    def violation(self, code: str, message: str, line: int) -> "Violation":
        line = min(max(line, 1), len(self.lines))
        text = self.excerpt(line)
        return Violation(code=code, message=message, line=line, end_line=line, text=text)

    def encoded(self) -> bytes:
        return ("\n".join(self.lines) + "\n").encode(errors="replace")


@dataclass(frozen=True, kw_only=True, eq=False)
class Violation:
    code: str
    message: str
    line: int
    end_line: int
    text: str  # its first line, without indentation
    position: tuple[int, int] = (1, 1)  # the tool's own row and column, each from 1
    advice: str | None = None
    replacement: str | None = None
    minor: bool = False  # the tool itself calls it a warning

    def finding(self, path: str, severity: Severity, category: Category) -> Finding:
        prefix = "Syntax error: " if self.code == SYNTAX_ERROR else ""
        return Finding(
            file=path,
            line=self.line,
            end_line=self.end_line if self.end_line > self.line else None,
            severity=Severity.WARNING if self.minor and severity.blocks else severity,
            category=category,
            description=prefix + self.message,
            suggestion=self.advice,
            replacement=self.replacement,
            source=Source.STATIC,
            rule_id=self.code,
        )


class AnalyserFailed(Exception):
    """It crashed or ran out of time, so the review is incomplete."""


@dataclass(frozen=True, kw_only=True)
class Analysis:
    findings: tuple[Finding, ...] = ()
    checked: tuple[str, ...] = ()  # paths
    unchecked: tuple[tuple[str, str], ...] = ()  # a path that it is meant for, and why not
    foreign: tuple[tuple[str, str], ...] = ()  # named like its files, but in another language
