"""The operator's own analysers: type checkers and linters that are run as commands."""

from reviews.analysers.commands.compare import run_analyser

__all__ = ["run_analyser"]
